# An invented basin. `swatsuite build` turns this file into the TxtInOut beside it.
name: SYNTHETIC demo basin, not a real place
period: [2013-01-01, 2020-12-31]
warm_up_years: 1
weather:
  precipitation: synthetic_gauges.csv
  max_temperature: {file: synthetic_weather.csv, column: tmax_c}
  min_temperature: {file: synthetic_weather.csv, column: tmin_c}
  solar: {file: synthetic_weather.csv, column: solar_mj_m2}
inputs:
  IPET: 1  # Penman-Monteith, with generated humidity and wind
soils:
  HILL:
    group: B
    texture: SL-L
    layers:
      - {depth_mm: 250, available_water: 0.14, conductivity_mm_h: 35, bulk_density: 1.3, clay: 14, carbon: 2.2}
      - {depth_mm: 900, available_water: 0.12, conductivity_mm_h: 18, bulk_density: 1.45, clay: 20, carbon: 0.6}
  VALLEY:
    group: C
    texture: L-CL-CL
    layers:
      - {depth_mm: 300, available_water: 0.18, conductivity_mm_h: 14, bulk_density: 1.3, clay: 24, carbon: 1.8}
      - {depth_mm: 800, available_water: 0.16, conductivity_mm_h: 6, bulk_density: 1.4, clay: 32, carbon: 0.7}
      - {depth_mm: 1400, available_water: 0.14, conductivity_mm_h: 4, bulk_density: 1.45, clay: 34, carbon: 0.3}
management:
  unharvested:
    - {operation: auto_fertilise, month: 1, day: 1, AFERT_ID: NITRATE, AUTO_NSTRS: 0.9, AUTO_NAPP: 50, AUTO_NYR: 300}
subbasins:
  1:
    area_km2: 578
    latitude: 30.10
    elevation_m: 591
    downstream: 3
    station: SYN01
    hrus:
      - {cover: FRSE, soil: HILL, share: 0.7, slope: 0.25}
      - {cover: PAST, soil: HILL, share: 0.3, slope: 0.15}
  2:
    area_km2: 535
    latitude: 29.89
    elevation_m: 580
    downstream: 3
    station: SYN02
    hrus:
      - {cover: FRST, soil: HILL, share: 0.6, slope: 0.22}
      - {cover: PAST, soil: HILL, share: 0.4, slope: 0.12}
  3:
    area_km2: 513
    latitude: 30.00
    elevation_m: 332
    downstream: 6
    station: SYN03
    hrus:
      - {cover: FRST, soil: HILL, share: 0.3, slope: 0.15}
      - {cover: PAST, soil: VALLEY, share: 0.45, slope: 0.06}
      - {cover: CORN, soil: VALLEY, share: 0.25, slope: 0.03}
  4:
    area_km2: 566
    latitude: 30.18
    elevation_m: 339
    downstream: 6
    station: SYN04
    hrus:
      - {cover: FRST, soil: HILL, share: 0.35, slope: 0.14}
      - {cover: PAST, soil: HILL, share: 0.4, slope: 0.08}
      - {cover: CORN, soil: VALLEY, share: 0.25, slope: 0.04}
  5:
    area_km2: 591
    latitude: 29.82
    elevation_m: 324
    downstream: 6
    station: SYN05
    hrus:
      - {cover: FRST, soil: HILL, share: 0.2, slope: 0.12}
      - {cover: PAST, soil: VALLEY, share: 0.5, slope: 0.05}
      - {cover: CORN, soil: VALLEY, share: 0.3, slope: 0.03}
  6:
    area_km2: 669
    latitude: 30.01
    elevation_m: 151
    station: SYN06
    hrus:
      - {cover: PAST, soil: VALLEY, share: 0.4, slope: 0.03}
      - {cover: CORN, soil: VALLEY, share: 0.6, slope: 0.02}
