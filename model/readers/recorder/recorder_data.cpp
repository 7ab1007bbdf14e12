#include "readers/recorder/recorder_data.h"

#include "base/json_parsing.h"
#include "base/units.h"

#include <fmt/format.h>

namespace opscope {
namespace {

namespace dom = simdjson::dom;

constexpr std::int64_t kRecorderDataVersion = 1;

void requireInData(bool holds)
{
    if (!holds)
        throw simdjson::simdjson_error(simdjson::NUMBER_OUT_OF_RANGE);
}

/// A tool that has rewritten the trace may have put a number in quotes, or given it a point.
std::int64_t integerOf(dom::element value)
{
    const std::optional<std::int64_t> number = json::wholeNumberIn(dom::element(value));
    requireInData(number.has_value());
    return *number;
}

double microsOf(dom::element value)
{
    constexpr double kPicosPerMicro = 1e6;
    if (!value.is_string())
        return value;
    return static_cast<double>(units::parseMicros(std::string_view(value)).value_or(-1)) / kPicosPerMicro;
}

std::size_t positionIn(dom::element value, std::size_t count)
{
    const auto position = static_cast<std::size_t>(integerOf(value));
    requireInData(position < count);
    return position;
}

std::string textIn(dom::element value)
{
    return std::string(std::string_view(value));
}

/// Returns the elements of a member that is a list. A member that is missing has none.
std::vector<dom::element> listIn(dom::object data, std::string_view key)
{
    std::vector<dom::element> elements;
    if (data[key].error() != simdjson::NO_SUCH_FIELD) {
        for (const dom::element element : dom::array(data[key]))
            elements.push_back(element);
    }
    return elements;
}

void readLines(dom::object written, RecorderData& data)
{
    for (const dom::element row : listIn(written, "places")) {
        const auto line = static_cast<std::int32_t>(positionIn(row.at(1), std::numeric_limits<std::int32_t>::max()));
        data.places.push_back({textIn(row.at(0)), line, textIn(row.at(2)), textIn(row.at(3))});
    }
    for (const dom::element place : listIn(written, "running_places"))
        data.runningPlaces.push_back(positionIn(place, data.places.size()));
    if (!data.runningPlaces.empty())
        data.lastingCount = positionIn(written["lasting_count"], data.runningPlaces.size() + 1);

    const std::vector<dom::element> numbers = listIn(written, "line_events");
    requireInData(numbers.size() % 2 == 0);
    std::int64_t nanos = 0;
    for (std::size_t at = 0; at < numbers.size(); at += 2) {
        requireInData(!__builtin_add_overflow(nanos, integerOf(numbers[at]), &nanos));
        data.lineEvents.push_back({nanos, positionIn(numbers[at + 1], data.places.size())});
    }
}

void readModules(dom::object written, RecorderData& data)
{
    for (const dom::element row : listIn(written, "modules")) {
        RecorderData::Module module{.name = textIn(row.at(1)), .label = textIn(row.at(2))};
        if (integerOf(row.at(0)) >= 0)
            module.parent = positionIn(row.at(0), data.modules.size());
        data.modules.push_back(std::move(module));
    }
    for (const dom::element row : listIn(written, "parameters")) {
        RecorderData::Parameter parameter{.module = positionIn(row.at(0), data.modules.size()),
                                          .name = textIn(row.at(1)),
                                          .isTrainable = bool(row.at(3))};
        for (const dom::element axis : dom::array(row.at(2))) {
            const std::int64_t size = integerOf(axis);
            requireInData(size >= 0 && !__builtin_mul_overflow(parameter.elementCount, size, &parameter.elementCount));
            parameter.shape.push_back(size);
        }
        data.parameters.push_back(std::move(parameter));
    }
}

void readTimes(dom::object written, RecorderData& data)
{
    constexpr double kMicrosPerYear = 365 * 86'400 * 1e6;
    for (const dom::element run : listIn(written, "unprofiled_micros")) {
        std::vector<double>& steps = data.unprofiledMicros.emplace_back();
        for (const dom::element step : dom::array(run)) {
            const double micros = microsOf(step);
            requireInData(micros >= 0 && micros < kMicrosPerYear);
            steps.push_back(micros);
        }
        requireInData(!steps.empty());
    }
}

RecorderData readData(dom::object written)
{
    RecorderData data{.host = textIn(written["host"])};
    for (const auto [name, version] : dom::object(written["versions"]))
        data.versions += fmt::format("{}{} {}", data.versions.empty() ? "" : ", ", name, std::string_view(version));
    if (written["step"].is_string())
        data.step = textIn(written["step"]);
    data.unfinishedStep = json::wholeNumberIn(written["unfinished_step"]);
    readLines(written, data);
    readModules(written, data);
    readTimes(written, data);
    return data;
}

} // namespace

std::optional<RecorderData> parseRecorderData(std::string_view json, Notes& notes)
{
    constexpr std::string_view kOutcome = "so it is read without its lines, its modules' names and its true step";
    dom::parser parser;
    try {
        const dom::object written = json::parse(parser, json);
        const std::int64_t version = integerOf(written["version"]);
        if (version <= kRecorderDataVersion)
            return readData(written);
        notes.add(
            fmt::format("the trace was recorded by a later opscope, in format version {}, {}", version, kOutcome));
    } catch (const simdjson::simdjson_error&) {
        notes.add(fmt::format("what opscope record added to the trace is damaged, {}", kOutcome));
    }
    return std::nullopt;
}

} // namespace opscope
