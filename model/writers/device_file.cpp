#include "writers/device_file.h"

#include "base/json_writer.h"
#include "writers/sink.h"

#include <filesystem>

namespace opscope {
namespace {

void writeEntry(const DeviceEntry& entry, JsonWriter& json)
{
    const auto writeIfKnown = [&](std::string_view key, double value) {
        if (value > 0)
            json.key(key).number(value);
    };
    json.newLine().beginObject().key("name").string(entry.name).key("match").string(entry.match);
    writeIfKnown("multiprocessors", static_cast<double>(entry.multiprocessors));
    writeIfKnown("memory_gib", entry.memoryGib);
    for (std::size_t type = 0; type < kNumberTypeNames.size(); ++type)
        writeIfKnown(kNumberTypeNames[type], entry.peaks.teraflops[type]);
    writeIfKnown("gb_per_s", entry.peaks.gbPerSecond);
    if (!entry.sources.empty())
        json.key("sources").raw(entry.sources);
    json.endObject();
}

} // namespace

void writeDeviceFile(const DeviceTable& table, const std::string& path)
{
    std::error_code reportedByWriteFile;
    std::filesystem::create_directories(std::filesystem::path(path).parent_path(), reportedByWriteFile);
    writeFile(path, Progress(), [&](Sink& sink) {
        JsonWriter json(sink.text);
        json.beginObject().key("version").integer(1).key("devices").beginArray();
        for (const DeviceEntry& entry : table)
            writeEntry(entry, json);
        json.endArray().endObject();
        sink.text += '\n';
    });
}

} // namespace opscope
