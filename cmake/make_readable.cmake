# Run by cpack, whose folders would otherwise keep the umask of the one who packs.
if(CMAKE_HOST_UNIX)
  execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY}
    COMMAND_ERROR_IS_FATAL ANY)
endif()
