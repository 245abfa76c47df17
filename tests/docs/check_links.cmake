# Fails unless each relative link in the README and the manual leads to a file, and to a heading if it
# names one, and the README links to every page.
# usage: cmake -DROOT=CHECKOUT -P check_links.cmake
cmake_minimum_required(VERSION 3.22)

# A page without its blocks of code, and without the characters that mean something in a CMake list.
function(read_prose page result)
  file(READ ${page} text)
  string(REGEX REPLACE "```[^`]*```" "" text "\n${text}")
  string(REPLACE "](" "<link>(" text "${text}")
  string(REGEX REPLACE "[][;\\]" "" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# As GitHub makes them: in lower case, without punctuation, and with hyphens for blanks.
function(list_anchors page result)
  read_prose(${page} text)
  string(TOLOWER "${text}" text)
  string(REGEX MATCHALL "\n#+ [^\n]*" anchors "${text}")
  list(TRANSFORM anchors REPLACE "\n#+ |[!-,./:-@^`{-~]" "")
  list(TRANSFORM anchors REPLACE " " "-")
  set(${result} ${anchors} PARENT_SCOPE)
endfunction()

file(GLOB unlisted ${ROOT}/docs/*.md)
foreach(page IN ITEMS ${ROOT}/README.md ${unlisted})
  read_prose(${page} text)
  string(REGEX REPLACE "`[^`]*`" "" text "${text}")  # a lambda in code looks like a link
  string(REGEX MATCHALL "<link>\\([^):]*\\)" links "${text}")  # an address has a colon
  foreach(link IN LISTS links)
    string(REGEX MATCH "\\(([^#]*)#?(.*)\\)" link "${link}")
    set(anchor "${CMAKE_MATCH_2}")
    set(target ${page})
    if(NOT CMAKE_MATCH_1 STREQUAL "")
      cmake_path(REPLACE_FILENAME target "${CMAKE_MATCH_1}")
    endif()
    if(page STREQUAL ${ROOT}/README.md)
      list(REMOVE_ITEM unlisted ${target})
    endif()
    if(NOT EXISTS ${target})
      message(SEND_ERROR "${page}: no file for ${link}")
    elseif(NOT anchor STREQUAL "")
      list_anchors(${target} anchors)
      if(NOT anchor IN_LIST anchors)
        message(SEND_ERROR "${page}: no heading for ${link}")
      endif()
    endif()
  endforeach()
endforeach()

if(unlisted)
  message(SEND_ERROR "The README does not link to ${unlisted}")
endif()
