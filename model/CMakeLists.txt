file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(opscope_model STATIC ${sources})
opscope_compile_by_folder(opscope_model)
target_precompile_headers(opscope_model PRIVATE
    <algorithm> <array> <atomic> <cmath> <filesystem> <functional> <map> <memory> <mutex> <optional> <set> <span> <string>
    <vector> <absl/container/flat_hash_map.h> <fmt/format.h> <re2/re2.h>)
# Its loops are most of the time that a large trace takes to load.
set_source_files_properties(readers/json/event_parser.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
# Inlining its small functions speeds up the export of a large timeline.
set_source_files_properties(base/json_writer.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
# g++ takes `free` for a mismatch where it can inline the `operator delete` of this file.
set_source_files_properties(base/allocator.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(OPSCOPE_SANITIZE)
    # RapidJSON 1.1 adds a size to the null pointer of an empty stack, only to compare it, and clang's UBSan stops there.
    set_property(SOURCE base/json_writer.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()
target_include_directories(opscope_model PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
# The device table is compiled in, so that the program needs no file beside it.
set(devices ${PROJECT_SOURCE_DIR}/resources/devices.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${devices})
file(READ ${devices} devices_text)
file(CONFIGURE OUTPUT devices.json.inc CONTENT "R\"json(@devices_text@)json\"\n" @ONLY)
target_include_directories(opscope_model PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(opscope_model SYSTEM PRIVATE ${Boost_INCLUDE_DIR})
target_link_libraries(opscope_model
    PUBLIC fmt::fmt Threads::Threads
    PRIVATE opscope_proto absl::flat_hash_map absl::flat_hash_set leveldb::leveldb simdjson::simdjson
            PkgConfig::re2 PkgConfig::libisal PkgConfig::liblz4 PkgConfig::icu-uc PkgConfig::RapidJSON
            PkgConfig::liburiparser PkgConfig::libarchive PkgConfig::libzstd PkgConfig::sqlite3)
