# 64-bit ARM, from Debian's cross compiler. The tests run under qemu-user.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
# g++ would note each struct that it passes differently since version 10. The longest runs are cut.
set(CMAKE_CXX_FLAGS_INIT "-Wno-psabi -DODESTEP_TEST_EMULATED")
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu)
