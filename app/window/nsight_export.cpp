#include "window/nsight_export.h"

#include "readers/foreign_files.h"
#include "widgets/qt_text.h"

#include <QFileInfo>
#include <QProcess>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <fmt/format.h>

namespace opscope {

NsightRemedy nsightRemedyFor(const QString& path)
{
    constexpr qint64 kHeadBytes = 64;
    QFile file(path);
    if (!QFileInfo(path).isFile() || !file.open(QIODevice::ReadOnly) ||
        !isNsightReport(file.read(kHeadBytes).toStdString()))
        return NsightRemedy::None;
    if (QFileInfo::exists(toQt(nsightExportOf(path.toStdString()))))
        return NsightRemedy::OpenExport;
    return QStandardPaths::findExecutable("nsys").isEmpty() ? NsightRemedy::None : NsightRemedy::MakeExport;
}

std::string exportNsightReport(const std::string& reportPath, Progress& progress)
{
    constexpr int kPollingMs = 100;
    constexpr qsizetype kMostQuotedBytes = 400;
    const QString target = toQt(nsightExportOf(reportPath));
    if (QFileInfo::exists(target))
        return target.toStdString();

    // The export is written in a scratch folder, so that one that is stopped half way is not left under its final name.
    progress.begin("Running nsys export", 0);
    const QTemporaryDir scratch(QFileInfo(target).path() + "/.opscope-XXXXXX");
    if (!scratch.isValid())
        throw FileError(
            fmt::format("{}: cannot write it: {}", target.toStdString(), scratch.errorString().toStdString()));
    const QString pending = scratch.filePath("export.sqlite");
    QStringList words;
    for (const std::string& word : nsightExportCommand(reportPath, pending.toStdString()))
        words += toQt(word);
    QProcess nsys;
    nsys.setProcessChannelMode(QProcess::MergedChannels);
    nsys.start(words.front(), words.mid(1), QIODevice::ReadOnly);
    while (!nsys.waitForFinished(kPollingMs) && nsys.state() != QProcess::NotRunning) {
        if (progress.stopped())
            nsys.kill();
    }
    progress.check();
    if (nsys.exitStatus() != QProcess::NormalExit || nsys.exitCode() != 0 || !QFile::rename(pending, target)) {
        throw FileError(fmt::format("{}: nsys export failed: {}", reportPath,
                                    nsys.readAll().right(kMostQuotedBytes).simplified().toStdString()));
    }
    return target.toStdString();
}

} // namespace opscope
