#include "targets.h"

#include "analysis/details.h"
#include "analysis/summary.h"
#include "base/json_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/words.h"
#include "query/command.h"
#include "query/option_table.h"
#include "readers/forms.h"
#include "readers/load.h"
#include "readers/tfprof/parts.h"
#include "timeline/timeline.h"
#include "writers/writers.h"

#include <array>
#include <cstdlib>

namespace opscope::fuzz {
namespace {

void require(bool holds)
{
    if (!holds)
        std::abort();
}

std::string requireJson(const Writer& write)
{
    std::string written = writeToString(write);
    require(json::isValid(written) && unicode::isUtf8(written));
    return written;
}

template <class Work>
void unlessRefused(Work work)
{
    try {
        work();
    } catch (const FileError&) { // Refusing is a right answer.
    }
}

void exerciseViews(Question question)
{
    question.options.select = {"micros", "input_shapes", "device"};
    std::optional<Figures> total;
    for (const View view : {View::Code, View::Op, View::Scope, View::Graph}) {
        question.view = view;
        Report report = answer(question, Progress());
        require(total.value_or(report.total(Report::root())) == report.total(Report::root()));
        total = report.total(Report::root());
        writeToString([&](Sink& sink) { writeText(report, sink); });
        if (view != View::Code)
            continue;
        requireJson([&](Sink& sink) { writeJson(report, sink); });
        requireJson([&](Sink& sink) { writeFlameChart(report, sink); });
        writeToString([&](Sink& sink) { writeCsv(report, sink); });
        report.options.select = {"micros"};
        writeToString([&](Sink& sink) { writePprof(report, sink); });
    }
}

/// What opscope writes, it must be able to read. It may refuse only an export that is empty or past a stated limit.
void requireReadable(std::string_view exported, bool isEmpty)
{
    try {
        loadBytes(exported, "export", {.threads = 1});
    } catch (const FileError& error) {
        require(isEmpty || text::contains(error.what(), "limit of"));
    }
}

void exerciseExports(Question question)
{
    question.view = View::Graph;
    const Report report = answer(question, Progress());
    const std::string timeline = requireJson([&](Sink& sink) { writeTimeline(report, {}, sink); });
    const bool hasSlices = text::contains(timeline, R"({"ph":"X")");
    const bool hasCounters = text::contains(timeline, R"({"ph":"C")");
    requireReadable(timeline, !hasSlices && !hasCounters);
    if (report.profile().isTfprofGraph) {
        const std::string saved = writeToString([&](Sink& sink) { writeProfileProto(report.profile(), sink); });
        requireReadable(saved, report.profile().ops.empty());
    }
}

void exerciseWindowQueries(const Question& question)
{
    const Profile& profile = question.index->profile();
    const Timeline timeline = layOutTimeline(question.index, question.options, {}, Progress());
    const TimeScale whole = TimeScale::showing(timeline.start, timeline.end, 100);
    std::vector<Block> blocks;
    for (const SliceRow& row : timeline.rows)
        row.collect(profile.runs, whole, 100, blocks);
    for (const Counter& counter : profile.counters)
        liveAt(profile, counter, profile.end);
    if (profile.runs.size() > 0)
        argumentsOf(profile, RunId(0));
    if (!profile.ops.empty())
        describeOps(*question.index, {OpId(0)}, question.options);
}

/// Whatever loads must survive every view and writer, and give one total.
void exercise(std::shared_ptr<const Profile> profile)
{
    Question question{std::make_shared<const ProfileIndex>(std::move(profile))};
    question.options.maxDepth = Options::kAnyDepth;
    question.options.step.kind = StepChoice::Kind::All;
    question.options.groupBy = Grouping::Device;
    exerciseViews(question);
    exerciseExports(question);
    exerciseWindowQueries(question);
    question.baseline = question.index;
    const Summary summary = summarize(question, Progress());
    requireJson([&](Sink& sink) { writeSummaryJson(summary, sink); });
}

/// Keeps the fuzzer on the reader of some forms by dropping the inputs that have become others.
template <Form First, Form Last, bool Binary = true>
void read(std::string_view bytes)
{
    std::shared_ptr<const Profile> profile;
    unlessRefused([&] {
        Progress progress;
        InputFile file(bytes.data(), bytes.size(), progress);
        const Detected detected = detect(file, Effort::Named);
        if (detected.form >= First && detected.form <= Last && (detected.encoding == Encoding::Binary) == Binary)
            profile = loadBytes(bytes, "input", {.batchBytes = 700, .threads = 1});
    });
    if (profile)
        exercise(profile);
}

void detection(std::string_view bytes)
{
    unlessRefused([&] {
        Progress progress;
        InputFile file(bytes.data(), bytes.size(), progress);
        detect(file, bytes.size() % 2 == 0 ? Effort::Named : Effort::Browsing);
    });
}

/// An op log is read only on top of a graph.
void opLog(std::string_view bytes)
{
    std::shared_ptr<const Profile> profile;
    unlessRefused([&] {
        Progress progress;
        ProfileBuilder builder(progress);
        GraphBuilder graph(builder);
        for (const char* name : {"a", "a/b", "s", "t", "x", "gradients/a_grad/x"})
            graph.findOrAdd(name);
        readOpLog(graph, InputFile(bytes.data(), bytes.size(), progress).stream());
        graph.finish();
        profile = builder.finish();
    });
    if (profile)
        exercise(profile);
}

/// Options that parse must come back the same from the command that the window shows for them.
void command(std::string_view bytes)
{
    Options options;
    try {
        options = parseCommand(splitWords(bytes)).options;
    } catch (const UsageError&) {
        return;
    }
    require(wordsOf(parseCommand(splitWords(joinWords(wordsOf(options)))).options) == wordsOf(options));
}

} // namespace

std::span<const Target> targets()
{
    static constexpr std::array<Target, 10> kTargets{{
        {"detection", detection},
        {"graph", read<Form::Graph, Form::SavedModel>},
        {"events", read<Form::EventFile, Form::EventFile>},
        {"run", read<Form::RunMetadata, Form::StepStats>},
        {"oplog", opLog},
        {"profile", read<Form::ProfileProto, Form::ProfileProto>},
        {"xspace", read<Form::XSpace, Form::XSpace>},
        {"text", read<Form::Graph, Form::XSpace, false>},
        {"chrome", read<Form::ChromeTrace, Form::ChromeTrace, false>},
        {"command", command},
    }};
    return kTargets;
}

} // namespace opscope::fuzz
