#include "support/expect.h"
#include "support/fixtures.h"

#include "selection/source_files.h"

#include <QDir>
#include <QTemporaryDir>

#include <sys/stat.h>

using namespace opscope;
using namespace opscope::test;

/// Finding the source files that a recording names.
class SourcesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void sourcesAreFoundBySuffixAndNeverSpecial()
    {
        const QTemporaryDir folder;
        for (const char* name : {"a/model.py", "b/model.py"}) {
            QDir().mkpath(folder.filePath(name).section('/', 0, -2));
            writeTo(folder.filePath(name), "x = 1\n");
        }
        QCOMPARE(mkfifo(qPrintable(folder.filePath("pipe.py")), 0600), 0);
        writeTo(folder.filePath("huge.py"), std::string(5 << 20, 'x'));
        const std::string root = folder.path().toStdString();
        QCOMPARE(findSource(R"(C:\elsewhere\b\model.py)", root, Progress()), root + "/b/model.py");
        for (const std::string& path :
             {root + "/pipe.py", root + "/huge.py", std::string("/dev/zero"), std::string("/proc/self/status")})
            QCOMPARE(findSource(path, root, Progress()), "");
    }
};

QTEST_GUILESS_MAIN(SourcesTest)
#include "sources_test.moc"
