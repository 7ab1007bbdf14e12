// Redraws the manual's pictures. Run it as `screenshots FOLDER`.

#include "support/simulated_job.h"
#include "support/window_driver.h"
#include "widgets/theme.h"
#include "window/samples.h"

#include <QApplication>
#include <QCheckBox>
#include <QDir>
#include <QTreeWidget>

using namespace opscope;
using namespace opscope::test;

int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    QApplication::setFont(QFont("Inter", 10));
    const QDir folder(QDir(QApplication::arguments().value(1)).absolutePath());
    const WindowDriver driver(false);
    driver.window->resize(1440, 980);
    bool saved = folder.mkpath(".");
    const auto shoot = [&](const char* name) {
        driver.settle();
        saved = driver.window->grab().save(folder.filePath(name)) && saved;
    };

    // The Summary shows a recording's path as it was given, and a picture must not show where the checkout is.
    const auto openByName = [&](const QString& path, Document::Intent intent = Document::Intent::Open) {
        QDir::setCurrent(QFileInfo(path).path());
        driver.window->open({QFileInfo(path).fileName()}, intent);
        driver.settle();
    };
    const auto pathOf = [](const char* name) { return QString::fromStdString(fixture("")) + name; };
    const auto showEvidence = [&](int finding) {
        driver.click(driver.window->findChildren<QAbstractButton*>("showEvidence").at(finding));
    };

    openByName(bundledSamples().front().paths.front());
    shoot("summary.png");
    showEvidence(1);
    shoot("code.png");
    driver.workspace().select({});
    driver.showTab(kSqlTab);
    driver.triggerIn("examples", "Gaps over");
    auto* schema = driver.find<QTreeWidget>("schema");
    schema->setCurrentItem(schema->findItems("previous_op", Qt::MatchRecursive).front());
    shoot("sql.png");
    driver.workspace().select({});
    driver.showTab(&kOpView);
    driver.click(driver.find<QCheckBox>("roofline"), {8, 8});
    shoot("roofline.png");
    applyTheme(Theme::Dark);
    driver.showTab(&kGraphView);
    const Canvas& canvas = driver.timeline().canvas();
    driver.workspace().setZoom(canvas.scale.zoomedAt(canvas.plotPx() * 0.315, 9));
    shoot("timeline.png");
    applyTheme(Theme::Light);

    openByName(pathOf("traces/torch_transformer.pt.trace.json.gz"));
    driver.showTab(&kMemoryView);
    shoot("memory.png");

    const SimulatedJob job{.rankCount = 8,
                           .computeMicros = [](int rank, int) { return rank == 5 ? 520 : 300 + 9 * rank; }};
    job.writeInto(driver.folder.filePath("simulated-job"));
    openByName(driver.folder.filePath("simulated-job"));
    driver.showTab(&kRanksView);
    shoot("ranks.png");

    openByName(pathOf("walkthrough/before"));
    showEvidence(0);
    shoot("walkthrough.png");

    openByName(pathOf("traces/torch_transformer_slow.pt.trace.json.gz"));
    openByName(pathOf("traces/torch_transformer.pt.trace.json.gz"), Document::Intent::Compare);
    // The command in the status bar is hidden, because it has the baseline's full path.
    driver.find<QWidget>("command")->hide();
    shoot("compare.png");
    return saved ? 0 : 1;
}
