#include "window/launch.h"

#include "views/page.h"
#include "widgets/theme.h"
#include "window/exporter.h"
#include "window/main_window.h"
#include "window/settings.h"
#include "window/timeline_dock.h"

#include <QApplication>
#include <QIcon>
#include <QThreadPool>
#include <cstdlib>

namespace opscope {
namespace {

/// Creates the application with arguments of its own, so that Qt does not take any of opscope's for itself. They are
/// static because Qt keeps pointers to them.
std::unique_ptr<QApplication> makeApplication()
{
    static int count = 1;
    static std::string name = "opscope";
    static std::array<char*, 2> arguments{name.data(), nullptr};
    auto application = std::make_unique<QApplication>(count, arguments.data());
    QApplication::setApplicationName("opscope");
    QApplication::setApplicationVersion(OPSCOPE_VERSION);
    QApplication::setDesktopFileName("opscope");
    QApplication::setWindowIcon(QIcon(":/opscope.png"));
    return application;
}

} // namespace

int runWindow(const Command& command)
{
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
        qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        throw UsageError(
            "there is no display for the window; `opscope op FILE` prints a report, and --help lists the rest");
    const auto application = makeApplication();
    applyTheme(themeNamed(Settings().value("theme").toString()));
    auto window = std::make_unique<MainWindow>();
    window->restoreSettings();
    window->show();
    window->start(command);
    const int status = QApplication::exec();
    window.reset();

    // Stopped work ends within moments, and an export then removes its partial file. Work that is stuck in a read is
    // left behind.
    constexpr std::chrono::seconds kGrace(3);
    if (!waitForTaskThreads(kGrace))
        std::_Exit(status);
    return status;
}

void writePicture(const Question& question, bool isSummary)
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // Qt's messages are dropped. Standard error is for notes and errors alone, and the offscreen platform prints many.
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString&) {});
    const auto application = makeApplication();
    QThreadPool::globalInstance()->setMaxThreadCount(1);
    applyTheme(Theme::Light);
    MainWindow window;
    window.setDetailsWanted(false);
    window.timelineDock().setWanted(false);
    window.resize(1400, 900);
    window.show();
    Workspace& workspace = window.workspace();
    workspace.open(question.index);
    workspace.setBaseline(question.baseline);
    workspace.setUserDevices(question.options.peaks.devices);
    workspace.setTab(isSummary ? kSummaryTab : question.view);
    workspace.setOptions(question.options);
    while (!isIdle(window))
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QApplication::processEvents();
    savePng(captionedPicture(*window.currentPage().picture(), workspace), question.options.output.file, Progress());
}

} // namespace opscope
