#include "support/fixtures.h"

#include <QProcess>

namespace opscope::test {
namespace {

Outcome run(const QString& program, const QStringList& arguments, const QByteArray& input, const QString& folder)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
        environment.remove(name);
    environment.insert("OPSCOPE", OPSCOPE_PROGRAM);
    QProcess process;
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(folder);
    process.start(program, arguments);
    process.write(input);
    process.closeWriteChannel();
    const bool ended = process.waitForFinished(240'000) && process.exitStatus() == QProcess::NormalExit;
    return {ended ? process.exitCode() : -1, process.readAllStandardOutput(),
            QString::fromUtf8(process.readAllStandardError())};
}

} // namespace

Outcome runProgram(const QStringList& arguments, const QByteArray& input)
{
    return run(OPSCOPE_PROGRAM, arguments, input, DATA_DIR);
}

Outcome runShell(const QString& script, const QString& folder)
{
    return run("sh", {"-c", script}, {}, folder);
}

std::string gzipped(std::string_view content)
{
    return run("gzip", {"-c"}, QByteArray(content.data(), std::ssize(content)), DATA_DIR).out.toStdString();
}

} // namespace opscope::test
