#include "window/launch.h"

#include "terminal/commands.h"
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
#include <fmt/format.h>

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

/// Ends the program with a message if Qt finds no display. Only Qt knows what to look for on each system, and it aborts
/// when it fails.
std::unique_ptr<QApplication> makeApplicationOnDisplay()
{
    static QStringList warnings;
    qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString& message) {
        if (type != QtFatalMsg) {
            warnings += message;
            return;
        }
        say(fmt::format("there is no display for the window (Qt says: {}); `opscope op FILE` prints a report, and "
                        "--help lists the rest",
                        warnings.value(0, message).simplified().toStdString()));
        std::_Exit(kBadUsage);
    });
    auto application = makeApplication();
    qInstallMessageHandler(nullptr);
    for (const QString& warning : std::exchange(warnings, {}))
        qWarning("%s", qUtf8Printable(warning));
    return application;
}

} // namespace

int runWindow(const Command& command)
{
    const auto application = makeApplicationOnDisplay();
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
