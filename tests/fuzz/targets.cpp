#include "targets.h"

#include "analysis/details.h"
#include "query/command.h"
#include "query/option_table.h"
#include "readers/forms.h"
#include "readers/json/json_text.h"
#include "readers/tfprof/parts.h"
#include "timeline/timeline.h"
#include "writers/summary_report.h"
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

/// Whatever loads must survive every view and writer, and give one total.
void exercise(std::shared_ptr<const Profile> profile)
{
    const Progress progress;
    Question question{std::make_shared<const ProfileIndex>(std::move(profile))};
    const Profile& loaded = question.index->profile();
    question.options.maxDepth = Options::kAnyDepth;
    question.options.step.kind = StepChoice::Kind::All;
    question.options.groupBy = Grouping::Device;
    question.options.select = {"micros", "input_shapes", "device"};
    std::optional<Figures> total;
    for (const View view : {View::Code, View::Op, View::Scope, View::Graph}) {
        question.view = view;
        const Report report = answer(question, progress);
        require(total.value_or(report.total(Report::root())) == report.total(Report::root()));
        total = report.total(Report::root());
        writeToString([&](Sink& sink) { writeText(report, sink); });
        if (view == View::Graph)
            require(json::isValid(writeToString([&](Sink& sink) { writeTimeline(report, {}, sink); })));
    }
    const Summary summary = summarize(question, progress);
    require(json::isValid(writeToString([&](Sink& sink) { writeSummaryJson(summary, sink); })));
    layOutTimeline(question.index, question.options, {}, progress);
    if (loaded.runs.size() > 0)
        argumentsOf(loaded, RunId(0));
    if (loaded.isTfprofGraph)
        writeToString([&](Sink& sink) { writeProfileProto(loaded, sink); });
}

template <class Work>
void unlessRefused(Work work)
{
    try {
        work();
    } catch (const FileError&) { // Refusing is a right answer.
    }
}

/// Keeps the fuzzer on the reader of some forms by dropping the inputs that have become others.
template <Form First, Form Last, bool Binary = true>
void read(std::string_view bytes)
{
    unlessRefused([&] {
        Progress progress;
        InputFile file(bytes.data(), bytes.size(), progress);
        const Detected detected = detect(file, Effort::Named);
        if (detected.form >= First && detected.form <= Last && (detected.encoding == Encoding::Binary) == Binary)
            exercise(loadBytes(bytes, "input", {.batchBytes = 700, .threads = 1}));
    });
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
    unlessRefused([&] {
        Progress progress;
        ProfileBuilder builder(progress);
        GraphBuilder graph(builder);
        for (const char* name : {"a", "a/b", "s", "t", "x", "gradients/a_grad/x"})
            graph.findOrAdd(name);
        readOpLog(graph, InputFile(bytes.data(), bytes.size(), progress).stream());
        graph.finish();
        exercise(builder.finish());
    });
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
