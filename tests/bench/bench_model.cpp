// Prints timings in seconds, as JSON.
//
//     bench_model queries PROFILE FOLDER    queries on a loaded profile, with their reports written into FOLDER
//     bench_model diagnosis TRACE           the load, and then wall time, a what-if and the summary
//     bench_model what_if JOB               the load, the first what-if and another
//     bench_model scan DATABASE             one SQLite pass over every value of every table
//     bench_model walk TRACE                one simdjson pass over every value of a JSON file, once it is in memory

#include "base/allocator.h"
#include "base/words.h"
#include "command/answer.h"
#include "command/command.h"
#include "diagnosis/summary.h"
#include "load/load.h"
#include "writers/output.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <chrono>
#include <sqlite3.h>

namespace {

using namespace opscope;

template <class Work>
double secondsOf(Work work)
{
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void timeQueries(const std::string& path, const std::string& folder)
{
    tuneAllocator();
    Progress progress;
    const auto index = std::make_shared<const ProfileIndex>(loadProfile({{path}}, progress));
    const auto ask = [&](const std::string& line, const char* output) {
        const Command command = parseCommand(
            splitWords(fmt::format("{} -order_by micros -output {}:outfile={}/out", line, output, folder)));
        return secondsOf([&] {
            writeOutput(answer({index, nullptr, command.view, command.options}, progress), progress);
        });
    };
    // The first query of a view builds its tree, for tfprof as for opscope. No report is kept for the second.
    std::string figures;
    for (const std::string line :
         {"op -select micros,occurrence", "scope -max_depth 30 -min_micros 1000 -threshold_on total",
          "code -show_name_regexes seq2seq_attention.*"}) {
        const double first = ask(line, "file");
        figures +=
            fmt::format(R"("{0}_first": {1}, "{0}": {2}, )", line.substr(0, line.find(' ')), first, ask(line, "file"));
    }
    figures += fmt::format(R"("scope_step": {}, )",
                           ask("scope -max_depth 30 -min_micros 1000 -threshold_on total -step 1", "file"));
    fmt::print("{{{}\"timeline\": {}}}\n", figures, ask("graph -max_depth 10000000 -step 0", "timeline"));
}

/// Loads a recording, and times that and each report on it.
struct TimedRecording {
    explicit TimedRecording(const std::string& path)
    {
        tuneAllocator();
        loadSeconds = secondsOf([&] { index = std::make_shared<const ProfileIndex>(loadProfile({{path}}, progress)); });
    }

    double secondsToAnswer(const char* line) const
    {
        const Command command = parseCommand(splitWords(line));
        return secondsOf([&] { answer({index, nullptr, command.view, command.options}, progress); });
    }

    Progress progress;
    IndexPtr index;
    double loadSeconds = 0;
};

void timeDiagnosis(const std::string& path)
{
    const TimedRecording recording(path);
    const double wall = recording.secondsToAnswer("op -order_by wall_micros");
    const double whatIf = recording.secondsToAnswer("op -what_if aten::mm=0.5");
    const double summary = secondsOf([&] {
        summarize({recording.index, nullptr, &kCodeView, Options()}, recording.progress);
    });
    fmt::print(R"({{"load": {}, "wall": {}, "what_if": {}, "summary": {}}})"
               "\n",
               recording.loadSeconds, wall, whatIf, summary);
}

void timeWhatIfs(const std::string& path)
{
    const TimedRecording recording(path);
    recording.secondsToAnswer("op");
    const double first = recording.secondsToAnswer("op -what_if aten::mm=0.5");
    const double next = recording.secondsToAnswer("op -what_if aten::mm=0.5@rank7");
    fmt::print(R"({{"load": {}, "first": {}, "next": {}}})"
               "\n",
               recording.loadSeconds, first, next);
}

std::size_t walk(simdjson::ondemand::value value) // NOLINT(misc-no-recursion): the benchmark's own input is shallow
{
    using Type = simdjson::ondemand::json_type;
    std::size_t count = 1;
    const Type type = value.type();
    if (type == Type::object) {
        for (auto field : value.get_object())
            count += walk(field.value());
    } else if (type == Type::array) {
        for (auto element : value.get_array())
            count += walk(element.value());
    } else if (type == Type::string) {
        count += std::string_view(value).size();
    } else if (type == Type::number) {
        count += static_cast<double>(value) > 0 ? 1 : 0;
    }
    return count;
}

void timeWalk(const std::string& path)
{
    std::size_t count = 0;
    const simdjson::padded_string text = simdjson::padded_string::load(path);
    const double seconds = secondsOf([&] {
        simdjson::ondemand::parser parser;
        simdjson::ondemand::document document = parser.iterate(text);
        count = walk(document);
    });
    fmt::print("{{\"seconds\": {}, \"checksum\": {}}}\n", seconds, count);
}

/// Calls `use` with each row of the query's result.
template <class Use>
void forEachRow(sqlite3* database, const std::string& query, Use use)
{
    sqlite3_stmt* row = nullptr;
    sqlite3_prepare_v2(database, query.c_str(), -1, &row, nullptr);
    while (sqlite3_step(row) == SQLITE_ROW)
        use(row);
    sqlite3_finalize(row);
}

void timeScan(const std::string& path)
{
    sqlite3* database = nullptr;
    sqlite3_open_v2(path.c_str(), &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
    std::uint64_t sum = 0;
    const auto readValues = [&](sqlite3_stmt* row) {
        for (int column = 0, count = sqlite3_column_count(row); column < count; ++column) {
            const bool isText = sqlite3_column_type(row, column) == SQLITE_TEXT;
            sum += static_cast<std::uint64_t>(isText ? sqlite3_column_bytes(row, column)
                                                     : sqlite3_column_int64(row, column));
        }
    };
    const double seconds = secondsOf([&] {
        forEachRow(database, "SELECT name FROM sqlite_master WHERE type = 'table'", [&](sqlite3_stmt* table) {
            forEachRow(database,
                       fmt::format("SELECT * FROM {}", reinterpret_cast<const char*>(sqlite3_column_text(table, 0))),
                       readValues);
        });
    });
    sqlite3_close(database);
    fmt::print("{{\"seconds\": {}, \"checksum\": {}}}\n", seconds, sum);
}

} // namespace

int main(int argc, char** argv)
{
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() == 3 && words[0] == "queries")
        timeQueries(words[1], words[2]);
    else if (words.size() == 2 && words[0] == "diagnosis")
        timeDiagnosis(words[1]);
    else if (words.size() == 2 && words[0] == "what_if")
        timeWhatIfs(words[1]);
    else if (words.size() == 2 && words[0] == "walk")
        timeWalk(words[1]);
    else if (words.size() == 2 && words[0] == "scan")
        timeScan(words[1]);
    else
        return 2;
    return 0;
}
