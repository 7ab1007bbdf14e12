#pragma once

#include "command/answer.h"
#include "diagnosis/summary.h"
#include "load/load.h"

#include <QStringList>

/// The tests share these helpers for fixtures, small made-up recordings, and reports as text that is easy to compare.
namespace opscope::test {

/// Returns the path of a file under tests/data, with `.gz` added if it is stored compressed.
std::string fixture(const std::string& name);
/// Returns the file's content, unpacked if it is compressed.
std::string contentOf(const std::string& path);
void writeTo(const QString& path, std::string_view content);
std::string gzipped(std::string_view content);
/// Returns the names of the fixtures that the property tests run on. There is at least one for each format of trace.
QStringList traceFixtures();

IndexPtr open(const std::string& fixtureName);
IndexPtr openBytes(std::string_view bytes, const ReadSettings& settings = {.keepForSql = true});
/// Writes each content to a file of that name, and opens them together.
IndexPtr openFiles(const std::vector<std::pair<std::string, std::string>>& files);
/// Returns the message with which loading the bytes fails, or "loaded" if it succeeds.
QString refusalOf(std::string_view bytes);

/// Returns the report for `command`, which is a command line without inputs.
Report ask(const IndexPtr& index, const std::string& command, const IndexPtr& baseline = nullptr);
/// Returns the prediction of a command that has what-ifs.
Prediction predicted(const IndexPtr& index, const std::string& command);
/// Fails the test unless a what-if on `rows` gives the recorded time with a factor of 1, and never a shorter time as
/// its factor rises. `command` is the rest of the command line.
void checkWhatIfProperties(const IndexPtr& index, const std::string& command, const std::string& rows);
Summary summaryOf(const IndexPtr& index, const IndexPtr& baseline = nullptr);
/// Returns the `kind` of each finding, in their order.
QStringList findingsOf(const IndexPtr& index);
/// Returns `name=value` for each row below the root, joined by `; `. A row's depth shows as `>` before it. The value is
/// the row's self figure in the op view, and its total in the others.
QString outline(const Report& report, Figure figure = Figure::Time);
/// Holds the lines of a table, so that a test can set a command and its expected result side by side.
using Lines = QStringList;

/// Returns a line for each row below the root, with the values of the JSON `fields` joined by ` | `. A row's depth
/// shows as `>` before it, and null as `-`.
Lines table(const IndexPtr& index, const std::string& command, const QString& fields,
            const IndexPtr& baseline = nullptr);

/// Returns the number that the report of `command` states as a whole under `key`, which it must have.
std::optional<std::int64_t> factOf(const IndexPtr& index, const std::string& command, std::string_view key);
RowId rowNamed(const Report& report, std::string_view name);
QString notesOf(const IndexPtr& index);

/// Returns the JSON of one complete event, with times in microseconds. `arguments` are JSON members.
std::string completeEvent(std::string_view category, std::string_view name, double start, double duration,
                          std::string_view arguments = "", int thread = 1);
std::string trace(const std::vector<std::string>& events, std::string_view header = "");
/// The following functions each return one event of a PyTorch trace. A call and a kernel with the same `correlation`
/// belong together. A stream is written as a thread id.
std::string stepMarker(int number, double start, double duration);
std::string hostOp(std::string_view name, double start, double duration, std::string_view arguments = "",
                   int thread = 1);
std::string pythonFrame(std::string_view name, double start, double duration, int thread = 1);
std::string runtimeCall(std::string_view name, double start, double duration, int correlation = 0, int thread = 1);
std::string kernel(std::string_view name, double start, double duration, int correlation = 0,
                   std::string_view arguments = "", int stream = 7);

/// Returns the events, as `completeEvent` made them, moved to the process with this id. The id is given as JSON.
std::string onProcess(std::string_view id, const std::string& events);

/// Returns the metadata event that names a process or a thread. `what` is `process_name` or `thread_name`.
std::string named(std::string_view what, int process, int thread, std::string_view name);

/// Returns the events of a PyTorch op that launches one kernel on `gpu`.
std::string launch(std::string_view op, double hostStart, std::string_view kernel, double start, double duration,
                   int gpu = 0);
/// Returns a PyTorch trace with a step for each of `times`. The step's one op, called from `line` of m.py, takes that
/// many microseconds.
IndexPtr stepsTaking(const std::vector<double>& times, int line = 1, const char* op = "a");
/// Describes one execution of a node, with times in microseconds. `deviceStats` writes such records as a RunMetadata's
/// `dev_stats` in text form.
struct Record {
    std::string name;
    std::int64_t start = 0;
    std::int64_t duration = 0;
};
std::string deviceStats(std::string_view device, const std::vector<Record>& records);
std::string runMetadataOf(const std::vector<std::string>& devices);

struct Outcome {
    /// Holds the exit status. It is negative after a crash or a hang.
    int status = 0;
    QByteArray out;
    QString errors;
};
/// Runs the program in tests/data, with no display. For the model's tests it is built without its window.
Outcome runProgram(const QStringList& arguments, const QByteArray& input = {});
/// Runs a line of `sh` in `folder`, with no display. In the line, `$OPSCOPE` is the program.
Outcome runShell(const QString& script, const QString& folder = DATA_DIR);

} // namespace opscope::test
