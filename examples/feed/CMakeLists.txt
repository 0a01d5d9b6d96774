pkg_check_modules(FEED_SQLITE QUIET IMPORTED_TARGET sqlite3)
if(NOT FEED_SQLITE_FOUND)
  message(STATUS "Skipping the feed's example: it needs SQLite")
  return()
endif()

add_executable(holdfast-feed feed.c)
target_link_libraries(holdfast-feed PRIVATE holdfast::holdfast PkgConfig::FEED_SQLITE Threads::Threads)
holdfast_strict(holdfast-feed)
