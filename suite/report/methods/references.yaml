# The works that a methods section can cite. `source` is a journal, unless `kind` says otherwise.
abbaspour2004:
  authors: ["Abbaspour, K. C.", "Johnson, C. A.", "van Genuchten, M. Th."]
  year: 2004
  title: Estimating uncertain flow and transport parameters using a sequential uncertainty fitting procedure
  source: Vadose Zone Journal
  volume: 3
  pages: 1340–1352
  doi: 10.2136/vzj2004.1340
aoki2022:
  authors: ["Aoki, Y.", "Hayami, K.", "Toshimoto, K.", "Sugiyama, Y."]
  year: 2022
  title: Cluster Gauss–Newton method
  source: Optimization and Engineering
  volume: 23
  pages: 169–199
  doi: 10.1007/s11081-020-09571-2
arnold1998:
  authors: ["Arnold, J. G.", "Srinivasan, R.", "Muttiah, R. S.", "Williams, J. R."]
  year: 1998
  title: "Large area hydrologic modeling and assessment part I: model development"
  source: Journal of the American Water Resources Association
  volume: 34
  pages: 73–89
  doi: 10.1111/j.1752-1688.1998.tb05961.x
bieger2017:
  authors: ["Bieger, K.", "Arnold, J. G.", "Rathjens, H.", "White, M. J.", "Bosch, D. D.", "Allen, P. M.", "Volk, M.",
    "Srinivasan, R."]
  year: 2017
  title: Introduction to SWAT+, a completely restructured version of the Soil and Water Assessment Tool
  source: Journal of the American Water Resources Association
  volume: 53
  pages: 115–130
  doi: 10.1111/1752-1688.12482
chen2016:
  kind: inproceedings
  authors: ["Chen, T.", "Guestrin, C."]
  year: 2016
  title: "XGBoost: a scalable tree boosting system"
  source: Proceedings of the 22nd ACM SIGKDD International Conference on Knowledge Discovery and Data Mining
  pages: 785–794
  doi: 10.1145/2939672.2939785
duan1992:
  authors: ["Duan, Q.", "Sorooshian, S.", "Gupta, V."]
  year: 1992
  title: Effective and efficient global optimization for conceptual rainfall-runoff models
  source: Water Resources Research
  volume: 28
  pages: 1015–1031
  doi: 10.1029/91WR02985
gneiting2007:
  authors: ["Gneiting, T.", "Raftery, A. E."]
  year: 2007
  title: Strictly proper scoring rules, prediction, and estimation
  source: Journal of the American Statistical Association
  volume: 102
  pages: 359–378
  doi: 10.1198/016214506000001437
gudmundsson2012:
  authors: ["Gudmundsson, L.", "Bremnes, J. B.", "Haugen, J. E.", "Engen-Skaugen, T."]
  year: 2012
  title: "Technical note: downscaling RCM precipitation to the station scale using statistical transformations – a comparison of methods"
  source: Hydrology and Earth System Sciences
  volume: 16
  pages: 3383–3390
  doi: 10.5194/hess-16-3383-2012
guo2026:
  authors: ["Guo, Y.", "Xu, W.", "Zhang, Z.", "Gao, J.", "Zhou, L.", "Zhou, C.", "Wu, L.", "Gu, Z."]
  year: 2026
  title: Advancing precipitation estimation in mountainous regions through deep learning fusion of multi-satellite products
  source: Remote Sensing
  volume: 18
  pages: "615"
  doi: 10.3390/rs18040615
gupta2009:
  authors: ["Gupta, H. V.", "Kling, H.", "Yilmaz, K. K.", "Martinez, G. F."]
  year: 2009
  title: "Decomposition of the mean squared error and NSE performance criteria: implications for improving hydrological modelling"
  source: Journal of Hydrology
  volume: 377
  pages: 80–91
  doi: 10.1016/j.jhydrol.2009.08.003
houska2015:
  authors: ["Houska, T.", "Kraft, P.", "Chamorro-Chavez, A.", "Breuer, L."]
  year: 2015
  title: SPOTting model parameters using a ready-made Python package
  source: PLOS ONE
  volume: 10
  pages: e0145180
  doi: 10.1371/journal.pone.0145180
huang2026:
  authors: ["Huang, Z.", "Jiang, C.", "Long, Y.", "Yan, S.", "Qi, Y.", "Xu, M.", "Xiang, T."]
  year: 2026
  title: Deep learning-based multi-source precipitation fusion and its utility for hydrological simulation
  source: Atmosphere
  volume: 17
  pages: "70"
  doi: 10.3390/atmos17010070
kochendorfer2017:
  authors: ["Kochendorfer, J.", "Nitu, R.", "Wolff, M.", others]
  year: 2017
  title: Analysis of single-Alter-shielded and unshielded measurements of mixed and solid precipitation from WMO-SPICE
  source: Hydrology and Earth System Sciences
  volume: 21
  pages: 3525–3542
  doi: 10.5194/hess-21-3525-2017
matheron1963:
  authors: ["Matheron, G."]
  year: 1963
  title: Principles of geostatistics
  source: Economic Geology
  volume: 58
  pages: 1246–1266
  doi: 10.2113/gsecongeo.58.8.1246
moriasi2015:
  authors: ["Moriasi, D. N.", "Gitau, M. W.", "Pai, N.", "Daggupati, P."]
  year: 2015
  title: "Hydrologic and water quality models: performance measures and evaluation criteria"
  source: Transactions of the ASABE
  volume: 58
  pages: 1763–1785
  doi: 10.13031/trans.58.10715
morris1991:
  authors: ["Morris, M. D."]
  year: 1991
  title: Factorial sampling plans for preliminary computational experiments
  source: Technometrics
  volume: 33
  pages: 161–174
  doi: 10.1080/00401706.1991.10484804
nash1970:
  authors: ["Nash, J. E.", "Sutcliffe, J. V."]
  year: 1970
  title: River flow forecasting through conceptual models part I – a discussion of principles
  source: Journal of Hydrology
  volume: 10
  pages: 282–290
  doi: 10.1016/0022-1694(70)90255-6
shepard1968:
  kind: inproceedings
  authors: ["Shepard, D."]
  year: 1968
  title: A two-dimensional interpolation function for irregularly-spaced data
  source: Proceedings of the 1968 23rd ACM National Conference
  pages: 517–524
  doi: 10.1145/800186.810616
sobol2001:
  authors: ["Sobol, I. M."]
  year: 2001
  title: Global sensitivity indices for nonlinear mathematical models and their Monte Carlo estimates
  source: Mathematics and Computers in Simulation
  volume: 55
  pages: 271–280
  doi: 10.1016/S0378-4754(00)00270-6
storn1997:
  authors: ["Storn, R.", "Price, K."]
  year: 1997
  title: Differential evolution – a simple and efficient heuristic for global optimization over continuous spaces
  source: Journal of Global Optimization
  volume: 11
  pages: 341–359
  doi: 10.1023/A:1008202821328
tolson2007:
  authors: ["Tolson, B. A.", "Shoemaker, C. A."]
  year: 2007
  title: Dynamically dimensioned search algorithm for computationally efficient watershed model calibration
  source: Water Resources Research
  volume: 43
  pages: W01413
  doi: 10.1029/2005WR004723
vrugt2009:
  authors: ["Vrugt, J. A.", "ter Braak, C. J. F.", "Diks, C. G. H.", "Robinson, B. A.", "Hyman, J. M.", "Higdon, D."]
  year: 2009
  title: Accelerating Markov chain Monte Carlo simulation by differential evolution with self-adaptive randomized subspace sampling
  source: International Journal of Nonlinear Sciences and Numerical Simulation
  volume: 10
  pages: 273–290
  doi: 10.1515/IJNSNS.2009.10.3.273
