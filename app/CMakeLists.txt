file(GLOB sources CONFIGURE_DEPENDS terminal/*.cpp)
add_library(opscope_terminal STATIC ${sources})
target_include_directories(opscope_terminal PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(opscope_terminal PUBLIC opscope_model PRIVATE PkgConfig::libedit)

opscope_qt_library(opscope_window ${CMAKE_CURRENT_SOURCE_DIR}/window)
target_link_libraries(opscope_window PUBLIC opscope_views)
target_precompile_headers(opscope_window REUSE_FROM opscope_widgets)

add_executable(opscope main.cpp)
qt_add_resources(opscope icon PREFIX / BASE ../resources/icons FILES ../resources/icons/opscope.png)
target_link_libraries(opscope PRIVATE opscope_terminal opscope_window)
set_target_properties(opscope PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS opscope)
