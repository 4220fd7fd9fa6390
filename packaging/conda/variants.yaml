# The oldest C library that conda-forge builds for, which is that of older clusters.
c_stdlib: [sysroot]
c_stdlib_version: ["2.17"]
