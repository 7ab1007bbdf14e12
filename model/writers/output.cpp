#include "writers/output.h"

#include "base/archive_path.h"
#include "base/unicode.h"
#include "diagnosis/full_report.h"
#include "writers/writers.h"

#include <filesystem>

namespace opscope {

using Format = Output::Format;

void checkOutput(const Profile& profile, const View* view, const Options& options)
{
    const Format format = options.output.format;
    if (format == Format::Pprof && !view->exportsPprof)
        throw UsageError("only the code view has a pprof output");
    const Measure* selected = options.select.size() == 1 ? measureWithKey(*options.select.begin()) : nullptr;
    if (format == Format::Pprof && (selected == nullptr || !selected->figure))
        throw UsageError("a pprof output needs -select with exactly one of tfprof's figures, such as micros");
    if (format == Format::Profile && !profile.isTfprofGraph)
        throw UsageError("only tfprof's inputs can be saved as a ProfileProto; export a timeline instead");
}

void refuseToOverwriteInput(const Question& question, const std::string& path)
{
    for (const IndexPtr& index : {question.index, question.baseline}) {
        for (const std::string& input : index ? index->profile().files : std::vector<std::string>()) {
            // The shell may have connected standard input to a file.
            const bool isStandardInput = input == "-" || input.starts_with("-/");
            const std::string file = isStandardInput ? "/dev/stdin" : fileOnDisk(input);
            if (std::error_code ignored; std::filesystem::equivalent(file, path, ignored))
                throw FileError(unicode::printable(path) +
                                ": it is one of the open files, and will not be overwritten");
        }
    }
}

void writeOutput(const Report& report, const Progress& progress, SliceFilter::Settings settings)
{
    const Output& output = report.options.output;
    checkOutput(report.profile(), report.view, report.options);
    const Writer write = [&](Sink& sink) {
        if (output.format == Format::Text)
            writeText(report, sink);
        else if (output.format == Format::Json)
            writeJson(report, sink);
        else if (output.format == Format::Csv)
            writeCsv(report, sink);
        else if (output.format == Format::Pprof)
            writePprof(report, sink);
        else if (output.format == Format::Profile)
            writeProfileProto(report.profile(), sink);
        else if (output.format == Format::Timeline && report.view->exportsFlameChart)
            writeFlameChart(report, sink);
        else if (output.format == Format::Timeline)
            writeTimeline(report, settings, sink);
    };
    writeFile(output.file, progress, write);
}

void writeOutput(const Summary& summary, const Output& output, const Progress& progress)
{
    writeFile(output.file, progress, [&](Sink& sink) {
        if (output.format == Format::Text)
            writeSummaryText(summary, sink);
        else if (output.format == Format::Json)
            writeSummaryJson(summary, sink);
    });
}

void checkQueryOutput(const Output& output)
{
    const Format format = output.format;
    if (format != Format::Text && format != Format::Json && format != Format::Csv && format != Format::None)
        throw UsageError("sql writes text, json or csv");
}

void writeOutput(const SqlQuery& query, const Output& output, const Progress& progress)
{
    checkQueryOutput(output);
    SqlStatement statement(query, progress);
    writeFile(output.file, progress, [&](Sink& sink) {
        if (output.format == Format::Text)
            return writeResultAsText(statement, sink);
        if (output.format == Format::Csv)
            return writeResultAsCsv(statement, sink);
        if (output.format == Format::Json)
            return writeResultAsJson(statement, query.index->profile().notes.texts(), sink);
        while (statement.next()) {
        }
    });
}

void writeHtmlOutput(const Question& question, bool leadsWithOwnView, const Progress& progress)
{
    const FullReport report = compileReport(question, leadsWithOwnView, progress);
    writeFile(question.options.output.file, progress, [&](Sink& sink) { writeHtml(report, sink); });
}

} // namespace opscope
