#include "base/input_limits.h"
#include "base/text.h"
#include "base/unicode.h"
#include "readers/checkpoint/sorted_table.h"
#include "readers/checkpoint/stored_tensor.h"
#include "readers/file_format.h"
#include "readers/protobuf/wire.h"
#include "readers/reading.h"
#include "readers/tfprof/graph_builder.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

namespace opscope {
namespace {

/// These are the fields of a `BundleHeaderProto`.
constexpr int kShardCountField = 1;
constexpr int kIsBigEndianField = 2;
constexpr int kVersionField = 3;

/// Reads the variables that a checkpoint's index lists, from the files `PREFIX.data-00000-of-00001` and so on.
class CheckpointReader {
public:
    explicit CheckpointReader(Reading& reading) : m_reading(reading), m_builder(reading.builder) {}

    void read(std::string_view index)
    {
        forEachEntryOfTable(index, [&](std::string_view name, std::string_view entry) {
            m_builder.progress().check();
            if (name.empty())
                readHeader(wire::Message(entry));
            else if (name.size() <= limits::kVariableNameBytes && !isKeyOfSlice(name))
                readVariable(name, entry);
        });
        if (!m_namesAnyNode && m_unshown.empty())
            m_builder.notes().add(
                "no variable of this checkpoint names a known node, so it probably belongs to another graph");
        for (const auto& [reason, names] : m_unshown)
            m_builder.notes().add(fmt::format("the values of {} are not shown: {}", text::someOf(names, 1), reason));
    }

private:
    static bool isKeyOfSlice(std::string_view key) { return key.front() == '\0'; }

    void readHeader(const wire::Message& header)
    {
        m_shardCount = header[kShardCountField].value;
        m_isBigEndian = header[kIsBigEndianField].value != 0;
    }

    void readVariable(std::string_view name, std::string_view entry)
    {
        // The graph has a node for each slice, under other names.
        if (StoredTensor::isSliced(entry)) {
            m_unshown["the data are stored in slices"].push_back(unicode::printable(name));
            return;
        }
        const OpId op = m_reading.graph().find(name);
        if (!op || m_builder.profile().variableValues.contains(op))
            return;
        m_namesAnyNode = true;
        // As in tfprof, the nodes of a saved profile keep the types that they were saved with.
        if (!m_reading.hasSavedProfile)
            m_builder.insert(m_builder.op(op).extraTypes, m_builder.intern("_checkpoint_variables"));
        try {
            m_builder.setVariableValues(op, readValues(StoredTensor(entry)));
        } catch (const FileError& error) {
            m_unshown[error.what()].push_back(unicode::printable(name));
        }
    }

    std::string readValues(const StoredTensor& tensor)
    {
        if (m_isBigEndian)
            throw FileError("a big-endian machine wrote them");
        const std::filesystem::path path =
            std::filesystem::path(m_reading.path())
                .replace_extension(fmt::format(".data-{:05}-of-{:05}", tensor.shard, m_shardCount));
        // Anything but an ordinary file has no size.
        std::error_code error;
        const std::uint64_t shardBytes = std::filesystem::file_size(path, error);
        std::ifstream shard;
        if (!error)
            shard.open(path, std::ios::binary);
        if (!shard.is_open())
            throw FileError(unicode::printable(path.filename().string()) + " cannot be read beside the index");
        // Tensors do not overlap, so no index can have a shard read more than once.
        std::uint64_t& readBytes = m_readBytesOfShard[tensor.shard];
        if (tensor.bytes > shardBytes - std::min(readBytes, shardBytes))
            throw FileError("the data are cut short");
        readBytes += tensor.bytes;
        return valuesOf(tensor, shard, m_builder.progress());
    }

    Reading& m_reading;
    ProfileBuilder& m_builder;
    std::uint64_t m_shardCount = 1;
    bool m_isBigEndian = false;
    bool m_namesAnyNode = false;
    std::map<std::uint64_t, std::uint64_t> m_readBytesOfShard;
    /// Holds the names of the variables whose values cannot be shown, by the reason.
    std::map<std::string, std::vector<std::string>> m_unshown;
};

void readCheckpoint(InputStream& stream, Reading& reading)
{
    const std::string_view index = stream.peek(limits::kCheckpointIndexBytes + 1);
    if (index.size() > limits::kCheckpointIndexBytes)
        throw FileError(fmt::format("it is larger than the limit of {} MB for a checkpoint's index",
                                    limits::kCheckpointIndexBytes / limits::kMegabyte));
    CheckpointReader(reading).read(index);
}

/// An index opens with the entry of the empty key: two lengths of 0, the length of the header, and the header itself,
/// which has the number of shards and a version.
Match matchCheckpoint(std::string_view head)
{
    if (head.size() < 3 || head[0] != 0 || head[1] != 0)
        return Match::No;
    try {
        const wire::Message header(head.substr(3, static_cast<unsigned char>(head[2])));
        return header[kShardCountField].integer() > 0 && !header[kVersionField].bytes.empty() ? Match::Likely
                                                                                              : Match::No;
    } catch (const wire::Damaged&) {
        return Match::No;
    }
}

} // namespace

FileFormat checkpointFormat()
{
    return {
        .name = "a checkpoint", .content = Content::Variables, .read = readCheckpoint, .matchBinary = matchCheckpoint};
}

} // namespace opscope
