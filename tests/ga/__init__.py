"""Global Arrays programs, on Debian's prebuilt library and our ARMCI."""
