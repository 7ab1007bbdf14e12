opscope_qt_library(opscope_widgets ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(opscope_widgets PUBLIC opscope_model Qt6::Widgets)
target_precompile_headers(opscope_widgets PRIVATE
    <QApplication> <QBoxLayout> <QKeyEvent> <QLabel> <QPainter> <QWidget> <functional> <map> <mutex> <set> <thread>)
