// Redraws the manual's pictures. Run it as `screenshots FOLDER`.

#include "support/window_driver.h"
#include "widgets/theme.h"

#include <QApplication>
#include <QCheckBox>
#include <QDir>

using namespace opscope;
using namespace opscope::test;

int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    const QDir folder(QDir(QApplication::arguments().value(1)).absolutePath());
    const WindowDriver driver(false);
    bool saved = folder.mkpath(".");
    const auto shoot = [&](const char* name) {
        driver.settle();
        saved = driver.window->grab().save(folder.filePath(name)) && saved;
    };

    // The Summary shows a recording's path as it was given, and a picture must not show where the checkout is.
    const auto openByName = [&](const char* fixtureFolder, const char* name, Document::Intent intent) {
        QDir::setCurrent(QString::fromStdString(fixture(fixtureFolder)));
        driver.window->open({name}, intent);
        driver.settle();
    };

    driver.open("recorded/seq2seq");
    driver.showTab(&kCodeView);
    const Report& code = driver.report();
    RowId hottest = Report::root();
    while (!code.children(hottest).empty())
        hottest = code.children(hottest).front();
    driver.clickRow(code.name(hottest));
    shoot("code.png");

    openByName("traces", "torch_transformer_slow.pt.trace.json.gz", Document::Intent::Open);
    openByName("traces", "torch_transformer.pt.trace.json.gz", Document::Intent::Compare);
    // The command in the status bar is hidden, because it has the baseline's full path.
    driver.find<QWidget>("command")->hide();
    shoot("compare.png");
    driver.find<QWidget>("command")->show();

    openByName("walkthrough", "before", Document::Intent::Open);
    shoot("summary.png");

    driver.open("traces/torch_transformer.pt.trace.json");
    applyTheme(Theme::Dark);
    driver.workspace().apply({"set", "-step", "4"});
    driver.showTab(&kOpView);
    driver.clickRow("aten::addmm");
    driver.trigger("Zoom to Selection");
    const Selection slice = driver.workspace().selection();
    driver.workspace().select({});
    driver.workspace().select(slice);
    driver.workspace().setZoom(driver.timeline().canvas().scale.zoomedAt(300, 0.07));
    shoot("timeline.png");
    return saved ? 0 : 1;
}
