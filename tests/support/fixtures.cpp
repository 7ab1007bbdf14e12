#include "support/fixtures.h"

#include "base/words.h"
#include "command/command.h"
#include "readers/bytes/input_file.h"
#include "writers/writers.h"

#include <QFile>
#include <QTemporaryDir>
#include <QTest>

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace opscope::test {

std::string fixture(const std::string& name)
{
    const std::string path = DATA_DIR "/" + name;
    return QFile::exists(QString::fromStdString(path + ".gz")) ? path + ".gz" : path;
}

std::string contentOf(const std::string& path)
{
    Progress progress;
    return std::string(InputFile(path, progress).stream().peek(std::size_t{1} << 32));
}

void writeTo(const QString& path, std::string_view content)
{
    QFile file(path);
    if (!file.open(QFile::WriteOnly) || file.write(content.data(), std::ssize(content)) != std::ssize(content))
        qFatal("cannot write a test's input");
}

QStringList traceFixtures()
{
    return {"traces/torch_transformer.pt.trace.json",
            "traces/torch_transformer_slow.pt.trace.json",
            "traces/jax_mlp.xplane.pb",
            "traces/jax_mlp.trace.json",
            "traces/tf2_cnn.xplane.pb",
            "traces/tf1_cnn.timeline.json",
            "traces/onnxruntime_cnn.json",
            "stored/recording_v1.pt.trace.json",
            "stored/recording_v1.xplane.pb",
            "databases/nsight.sqlite",
            "databases/rocpd.db",
            "odd/graph_replay.json",
            "odd/begin_end.json",
            "odd/child_outlives_parent.json",
            "odd/overlapping_kernels.json"};
}

IndexPtr open(const std::string& fixtureName)
{
    Progress progress;
    return std::make_shared<const ProfileIndex>(loadProfile({{fixture(fixtureName)}}, progress, {.keepForSql = true}));
}

IndexPtr openBytes(std::string_view bytes, const ReadSettings& settings)
{
    return std::make_shared<const ProfileIndex>(loadBytes(bytes, "input", settings));
}

IndexPtr openFiles(const std::vector<std::pair<std::string, std::string>>& files)
{
    const QTemporaryDir folder;
    Inputs inputs;
    for (const auto& file : files) {
        inputs.paths.push_back(folder.path().toStdString() + "/" + file.first);
        writeTo(QString::fromStdString(inputs.paths.back()), file.second);
    }
    Progress progress;
    return std::make_shared<const ProfileIndex>(loadProfile(inputs, progress, {.keepForSql = true}));
}

QString refusalOf(std::string_view bytes)
{
    try {
        openBytes(bytes);
        return "loaded";
    } catch (const FileError& error) {
        return error.what();
    }
}

Report ask(const IndexPtr& index, const std::string& command, const IndexPtr& baseline)
{
    const Command parsed = parseCommand(splitWords(command));
    return answer({index, baseline, parsed.view, parsed.options}, Progress());
}

Prediction predicted(const IndexPtr& index, const std::string& command)
{
    return ask(index, command).prediction.value_or(Prediction());
}

void checkWhatIfProperties(const IndexPtr& index, const std::string& command, const std::string& rows)
{
    const auto under = [&](const char* factor) {
        return predicted(index, fmt::format("{} -what_if '{}={}'", command, rows, factor));
    };
    const Prediction same = under("1");
    const double rounding = 1e-6 * same.recordedMicros;
    QVERIFY(same.recordedMicros > 0);
    QVERIFY(std::abs(same.predictedMicros - same.recordedMicros) <= rounding);
    double shorter = 0;
    for (const char* factor : {"0", "0.3", "0.5", "0.9", "1", "1.1", "3", "4"}) {
        const double micros = under(factor).predictedMicros;
        QVERIFY2(micros >= shorter - rounding, fmt::format("{}={}", rows, factor).c_str());
        shorter = micros;
    }
}

Summary summaryOf(const IndexPtr& index, const IndexPtr& baseline)
{
    return summarize({index, baseline}, Progress());
}

QString outline(const Report& report, Figure figure)
{
    QStringList rows;
    for (RowId row(1); row.index < report.rows.size(); ++row.index) {
        rows += QString::fromStdString(fmt::format("{}{}={}", std::string(report.rows[row].depth - 1, '>'),
                                                   report.name(row), report.value(report.weight(row), figure)));
    }
    return rows.join("; ");
}

Lines table(const IndexPtr& index, const std::string& command, const QString& fields, const IndexPtr& baseline)
{
    const std::string json = writeToString([&](Sink& sink) { writeJson(ask(index, command, baseline), sink); });
    const QJsonArray rows = QJsonDocument::fromJson(QByteArray::fromStdString(json))["rows"].toArray();

    Lines lines;
    for (qsizetype position = 1; position < rows.size(); ++position) {
        const QJsonObject row = rows[position].toObject();
        QStringList cells;
        for (const QString& field : fields.split(' ')) {
            const QJsonValue value = row[field];
            if (value.isUndefined())
                cells += "(absent)";
            else if (value.isNull())
                cells += "-";
            else if (value.isDouble())
                cells += QString::number(value.toDouble(), 'g', 9);
            else
                cells += value.toVariant().toStringList().join(',');
        }
        lines += QString(row["depth"].toInt() - 1, '>') + cells.join(" | ");
    }
    return lines;
}

std::optional<std::int64_t> factOf(const IndexPtr& index, const std::string& command, std::string_view key)
{
    const Report report = ask(index, command);
    return std::ranges::find(report.facts, key, &MeasuredTree::Fact::key)->number;
}

RowId rowNamed(const Report& report, std::string_view name)
{
    for (const RowId row : report.rows.ids()) {
        if (report.name(row) == name)
            return row;
    }
    qFatal("the report has no row %s", std::string(name).c_str());
}

QStringList findingsOf(const IndexPtr& index)
{
    QStringList kinds;
    for (const Finding& finding : summaryOf(index).plan.findings)
        kinds += QString::fromStdString(finding.kind);
    return kinds;
}

QString notesOf(const IndexPtr& index)
{
    return QString::fromStdString(fmt::to_string(fmt::join(index->profile().notes.texts(), "\n")));
}

std::string completeEvent(std::string_view category, std::string_view name, double start, double duration,
                          std::string_view arguments, int thread)
{
    return fmt::format(R"({{"ph":"X","cat":"{}","name":"{}","pid":1,"tid":{},"ts":{},"dur":{},"args":{{{}}}}})",
                       category, name, thread, start, duration, arguments);
}

std::string trace(const std::vector<std::string>& events, std::string_view header)
{
    return fmt::format("{{{}\"traceEvents\":[\n{}\n]}}", header, fmt::join(events, ",\n"));
}

std::string stepMarker(int number, double start, double duration)
{
    return completeEvent("user_annotation", fmt::format("ProfilerStep#{}", number), start, duration);
}

std::string hostOp(std::string_view name, double start, double duration, std::string_view arguments, int thread)
{
    return completeEvent("cpu_op", name, start, duration, arguments, thread);
}

std::string pythonFrame(std::string_view name, double start, double duration, int thread)
{
    return completeEvent("python_function", name, start, duration, "", thread);
}

std::string runtimeCall(std::string_view name, double start, double duration, int correlation, int thread)
{
    const std::string arguments = correlation == 0 ? "" : fmt::format(R"("correlation":{})", correlation);
    return completeEvent("cuda_runtime", name, start, duration, arguments, thread);
}

std::string kernel(std::string_view name, double start, double duration, int correlation, std::string_view arguments,
                   int stream)
{
    std::vector<std::string> members;
    if (correlation != 0)
        members.push_back(fmt::format(R"("correlation":{})", correlation));
    if (!arguments.empty())
        members.emplace_back(arguments);
    return completeEvent("kernel", name, start, duration, fmt::to_string(fmt::join(members, ",")), stream);
}

std::string onProcess(std::string_view id, const std::string& events)
{
    const QString moved = QString::fromStdString(fmt::format("\"pid\":{},", id));
    return QString::fromStdString(events).replace("\"pid\":1,", moved).toStdString();
}

std::string named(std::string_view what, int process, int thread, std::string_view name)
{
    return fmt::format(R"({{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{"name":"{}"}}}})", what, process, thread,
                       name);
}

std::string launch(std::string_view op, double hostStart, std::string_view kernel, double start, double duration,
                   int gpu)
{
    // These ids are far from any that a test chooses itself.
    static int correlation = 1'000'000;
    const std::string link = fmt::format(R"("correlation":{},"device":{})", ++correlation, gpu);
    return completeEvent("cpu_op", op, hostStart, 2) + ",\n" +
           completeEvent("cuda_runtime", "cudaLaunchKernel", hostStart + 1, 1, link) + ",\n" +
           completeEvent("kernel", kernel, start, duration, link, 100 + gpu);
}

IndexPtr stepsTaking(const std::vector<double>& times, int line, const char* op)
{
    std::vector<std::string> events;
    for (std::size_t step = 0; step < times.size(); ++step) {
        const double start = 1000.0 * static_cast<double>(step);
        events.push_back(completeEvent("user_annotation", "ProfilerStep#" + std::to_string(step), start, times[step]));
        events.push_back(completeEvent("python_function", "m.py(" + std::to_string(line) + "): f", start, times[step]));
        events.push_back(completeEvent("cpu_op", op, start, times[step]));
    }
    return openBytes(trace(events));
}

std::string deviceStats(std::string_view device, const std::vector<Record>& records)
{
    std::string text = fmt::format("dev_stats {{ device: '{}'\n", device);
    for (const Record& record : records)
        text += fmt::format("node_stats {{ node_name: '{}' all_start_micros: {} op_end_rel_micros: {} }}\n",
                            record.name, record.start, record.duration);
    return text + "}\n";
}

std::string runMetadataOf(const std::vector<std::string>& devices)
{
    return fmt::format("step_stats {{\n{}}}", fmt::join(devices, ""));
}

} // namespace opscope::test
