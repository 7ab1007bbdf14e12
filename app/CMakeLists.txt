file(GLOB sources CONFIGURE_DEPENDS terminal/*.cpp)
add_library(opscope_terminal STATIC ${sources})
target_include_directories(opscope_terminal PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(opscope_terminal PUBLIC opscope_model PRIVATE PkgConfig::libedit)

add_executable(opscope main.cpp window/launch.cpp)
target_link_libraries(opscope PRIVATE opscope_terminal)
target_compile_definitions(opscope PRIVATE OPSCOPE_VERSION="${PROJECT_VERSION}")
set_target_properties(opscope PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
