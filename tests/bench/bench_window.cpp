// Prints timings of the real window in seconds, as JSON.
//
//     bench_window frames SLICES    timeline frames on a simulated recording
//     bench_window stalls PROFILE   the longest stall of the GUI thread in each kind of use
//     bench_window opening PROFILE  when the window first says how long the load will take, and when it ends

#include "base/allocator.h"
#include "load/pass_order.h"
#include "profile/builder.h"
#include "views/tables/report_tree.h"
#include "views/timeline/timeline_page.h"
#include "views/timeline/timeline_view.h"
#include "widgets/theme.h"
#include "window/main_window.h"

#include <QApplication>
#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QTemporaryDir>
#include <QTest>
#include <QTimer>

#include <fmt/format.h>

#include <QLabel>
#include <QRegularExpression>
#include <random>

namespace {

using namespace opscope;

constexpr int kLanes = 32;

/// Calls `action` and runs the event loop until all tasks are done. Returns the longest time between two turns of the
/// loop, in seconds.
double settle(
    MainWindow& window, const std::function<void()>& action = [] {})
{
    QElapsedTimer sinceTurn;
    qint64 longestNanos = 0;
    int idleTurns = 0;
    QEventLoop loop;
    QTimer heartbeat;
    heartbeat.setTimerType(Qt::PreciseTimer);
    QObject::connect(&heartbeat, &QTimer::timeout, [&] {
        longestNanos = std::max(longestNanos, sinceTurn.nsecsElapsed());
        sinceTurn.start();
        if (isIdle(window) && ++idleTurns == 5)
            loop.quit();
    });
    heartbeat.start(1);
    sinceTurn.start();
    action();
    loop.exec();
    return static_cast<double>(longestNanos) / 1e9;
}

/// Returns a recording whose lanes have back-to-back slices. Every fourth slice has an arrow from the lane above.
IndexPtr simulatedRecording(std::int64_t slices)
{
    Progress progress;
    ProfileBuilder builder(progress);
    std::mt19937 generator(7);
    const StringId cpu = builder.intern("cpu");
    const DeviceId device = builder.addDevice({.name = cpu, .title = cpu, .rank = builder.addRank({})}, {1000});
    for (int i = 0; i < 500; ++i)
        builder.addOp({.path = builder.splitPath(fmt::format("model/layer_{}/op_{}", i / 10, i)),
                       .type = builder.intern(fmt::format("Type{}", i % 40))});
    const auto perLane = static_cast<std::size_t>(slices / kLanes);
    for (int i = 0; i < kLanes; ++i) {
        const LaneId lane = builder.addLane({device, builder.intern(fmt::format("thread {}", i))});
        for (std::size_t n = 0; n < perLane; ++n) {
            const auto length = static_cast<Ticks>(3000 + generator() % 6000);
            const SliceId slice = builder.addSlice({.start = static_cast<Ticks>(n) * 10'000 + i * 20,
                                                    .duration = length,
                                                    .self = length,
                                                    .lane = lane,
                                                    .op = OpId(generator() % 500),
                                                    .kind = SliceKind::Cpu,
                                                    .counted = true});
            if (i > 0 && n > 0 && n % 4 == 0)
                builder.addFlow({SliceId(slice.index - perLane - 1), slice});
        }
    }
    return std::make_shared<const ProfileIndex>(completeProfile(builder.finish(), progress));
}

void timeFrames(MainWindow& window, std::int64_t slices)
{
    Workspace& workspace = window.workspace();
    workspace.open(simulatedRecording(slices));
    workspace.setTab(&kGraphView);
    settle(window);
    auto* view = window.findChild<TimelineView*>();
    const auto medianFrame = [&](const TimeScale& from) {
        std::vector<double> seconds;
        for (int frame = 0; frame < 41; ++frame) {
            view->setZoom(from.pannedBy(frame * 7));
            QElapsedTimer timer;
            timer.start();
            view->viewport()->repaint();
            seconds.push_back(static_cast<double>(timer.nsecsElapsed()) / 1e9);
        }
        std::sort(seconds.begin(), seconds.end());
        return seconds[seconds.size() / 2];
    };
    const double zoomedOut = medianFrame(view->canvas().scale.zoomedAt(0, 1.3));
    window.findChild<QComboBox*>("arrows")->setCurrentIndex(static_cast<int>(ArrowMode::All));
    const double zoomedIn = medianFrame({workspace.profile().end / 2, 0, 90});
    fmt::print("{{\"zoomed_out\": {}, \"zoomed_in\": {}, \"arrows\": {}}}\n", zoomedOut, zoomedIn,
               view->arrows().size());
}

void timeStalls(MainWindow& window, const QString& path)
{
    const double loading = settle(window, [&] { window.open({path}); });
    if (!window.workspace().index())
        std::exit(1);
    double switching = 0;
    double typing = 0;
    double sorting = 0;
    double selecting = 0;
    auto* field = window.findChild<QLineEdit*>("show_name_regexes");
    std::vector<Tab> tabs = allTabs();
    // The window opens on the first tab, so the tabs are visited in reverse and that one comes last.
    std::ranges::reverse(tabs);
    for (const Tab tab : tabs) {
        switching = std::max(switching, settle(window, [&] { window.workspace().setTab(tab); }));
        for (const Qt::Key key : {Qt::Key_A, Qt::Key_T, Qt::Key_Backspace, Qt::Key_Backspace})
            typing = std::max(typing, settle(window, [&] { QTest::keyClick(field, key); }));
        if (auto* tree = window.currentPage().findChild<ReportTree*>()) {
            for (int row = 0; row < 3; ++row)
                selecting = std::max(selecting, settle(window, [&] { QTest::keyClick(tree, Qt::Key_Down); }));
        }
        for (const int section : {0, 3}) {
            if (const auto* tree = window.currentPage().findChild<ReportTree*>())
                sorting = std::max(sorting, settle(window, [&] { Q_EMIT tree->header()->sectionClicked(section); }));
        }
    }
    fmt::print("{{\"loading\": {}, \"switching\": {}, \"typing\": {}, \"sorting\": {}, \"selecting\": {}}}\n", loading,
               switching, typing, sorting, selecting);
}

void timeOpening(MainWindow& window, const QString& path)
{
    const auto* state = window.findChild<QLabel*>("loadingState");
    const QRegularExpression timeLeft(R"(About (\d+) seconds? left)");
    double estimated = 0;
    double expected = 0;
    QElapsedTimer sinceOpening;
    const auto secondsSoFar = [&] { return static_cast<double>(sinceOpening.elapsed()) / 1000; };
    sinceOpening.start();
    window.open({path});
    while (window.document().task().isBusy()) {
        QTest::qWait(10);
        const QRegularExpressionMatch match = timeLeft.match(state->text());
        if (estimated == 0 && state->isVisible() && match.hasMatch()) {
            estimated = secondsSoFar();
            expected = estimated + match.captured(1).toDouble();
        }
    }
    if (estimated == 0 || !window.workspace().index())
        std::exit(1);
    fmt::print("{{\"estimated\": {}, \"expected\": {}, \"loaded\": {}}}\n", estimated, expected, secondsSoFar());
}

} // namespace

int main(int argc, char** argv)
{
    if (argc != 3)
        return 2;
    tuneAllocator();
    const QTemporaryDir settings;
    qputenv("XDG_CONFIG_HOME", settings.path().toUtf8());
    qputenv("XDG_STATE_HOME", settings.path().toUtf8());
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    applyTheme(Theme::Light);
    MainWindow window;
    window.resize(1920, 1080);
    window.show();
    settle(window);
    if (std::string_view(argv[1]) == "frames")
        timeFrames(window, std::stoll(argv[2]));
    else if (std::string_view(argv[1]) == "opening")
        timeOpening(window, argv[2]);
    else
        timeStalls(window, argv[2]);
    return 0;
}
