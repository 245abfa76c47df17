# 64-bit Windows, from Debian's mingw-w64. The tests run under Wine.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)  # the other variant has no std::thread
set(CMAKE_CXX_FLAGS_INIT -Wa,-mbig-obj)  # each template's instance is a section
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
