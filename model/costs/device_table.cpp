#include "costs/device_table.h"

#include "base/errors.h"
#include "base/json_parsing.h"
#include "base/unicode.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace opscope {
namespace {

namespace dom = simdjson::dom;

double positiveNumber(std::string_view key, dom::element value)
{
    constexpr double kSmallest = 1e-6;
    constexpr double kLargest = 1e9;
    double number = 0;
    if (value.get(number) != simdjson::SUCCESS || number < kSmallest || number > kLargest)
        throw FileError(fmt::format("\"{}\" must be a number above 0, and at most a billion", key));
    return number;
}

std::string textOf(std::string_view key, dom::element value)
{
    std::string_view text;
    if (value.get(text) != simdjson::SUCCESS)
        throw FileError(fmt::format("\"{}\" must be text", key));
    return std::string(text);
}

DeviceEntry parseEntry(dom::element element)
{
    dom::object object;
    if (element.get(object) != simdjson::SUCCESS)
        throw FileError("it is not an object");
    DeviceEntry entry;
    for (const auto [key, value] : object) {
        const auto type = std::ranges::find(kNumberTypeNames, key);
        if (type != kNumberTypeNames.end())
            entry.peaks[static_cast<NumberType>(type - kNumberTypeNames.begin())] = positiveNumber(key, value);
        else if (key == "gb_per_s")
            entry.peaks.gbPerSecond = positiveNumber(key, value);
        else if (key == "multiprocessors")
            entry.multiprocessors = static_cast<std::int64_t>(positiveNumber(key, value));
        else if (key == "memory_gib")
            entry.memoryGib = positiveNumber(key, value);
        else if (key == "name")
            entry.name = textOf(key, value);
        else if (key == "match")
            entry.match = textOf(key, value);
        else if (key == "sources")
            entry.sources = simdjson::minify(value);
        else
            throw FileError(
                fmt::format("it has the unknown key \"{}\"", unicode::printable(unicode::shortened(key, 40))));
    }
    if (entry.match.empty() || !RE2(entry.match, RE2::Quiet).ok())
        throw FileError("\"match\" must be a regex that is sought in the GPU's name");
    return entry;
}

} // namespace

void Peaks::overrideWith(const Peaks& other)
{
    for (std::size_t type = 0; type < teraflops.size(); ++type) {
        if (other.teraflops[type] > 0)
            teraflops[type] = other.teraflops[type];
    }
    if (other.gbPerSecond > 0)
        gbPerSecond = other.gbPerSecond;
}

DeviceTable parseDeviceTable(std::string_view json)
{
    dom::parser parser;
    dom::element root;
    if (const simdjson::error_code error = json::parse(parser, json).get(root))
        throw FileError(fmt::format("it is not valid JSON ({})", simdjson::error_message(error)));
    if (std::int64_t version = 0; root["version"].get(version) == simdjson::SUCCESS && version != 1)
        throw FileError(fmt::format("it has version {}, and this opscope reads version 1", version));
    dom::array devices;
    if (root["devices"].get(devices) != simdjson::SUCCESS)
        throw FileError("it has no list of \"devices\"");

    DeviceTable table;
    for (const dom::element device : devices) {
        try {
            table.push_back(parseEntry(device));
        } catch (const FileError& error) {
            throw FileError(fmt::format("device {}: {}", table.size() + 1, error.what()));
        }
    }
    return table;
}

const DeviceTable& builtInDevices()
{
    // CMake makes the file's text a string literal.
    static const DeviceTable kTable = parseDeviceTable(
#include "devices.json.inc"
    );
    return kTable;
}

} // namespace opscope
