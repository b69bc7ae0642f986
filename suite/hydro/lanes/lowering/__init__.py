"""Turn marked functions into LLVM's code, with numba. Only a compilation imports this."""
