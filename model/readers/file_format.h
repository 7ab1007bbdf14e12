#pragma once

#include "readers/bytes/input_stream.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace google::protobuf {
class Message;
}

namespace opscope {

class Database;
class Reading;

/// What a file gives to a recording, which decides the files that it can be opened with.
enum class Content : std::uint8_t {
    /// The next six are the parts of a tfprof recording. A folder's graph is taken from the first of these three that
    /// it has.
    Graph,
    CheckpointGraph,
    SavedModel,
    EventFile,
    RunMetadata,
    OpLog,
    /// A whole recording, to which nothing can be added.
    SavedProfile,
    /// One rank of a job.
    Trace,
    /// Ranks that were reduced earlier.
    Digest,
    /// One process's memory, to which nothing can be added.
    Snapshot,
};

bool isGraph(Content content);
/// Whether it is a graph, an event file, a run or an op log.
bool isPart(Content content);

/// How sure a format is that a file is its own. The surest one reads the file, so the order of formats plays no part.
enum class Match : std::uint8_t { No, Possible, Likely, Certain };

enum class Effort : std::uint8_t {
    /// For a file that the user named: look far, and take any JSON array for a trace.
    Named,
    /// For one of the many files in a folder.
    Browsing,
};

/// How much of a file is searched for what it says about its job.
enum class SearchDepth : std::uint8_t { Head, WholeFile };

/// What a trace says about the job that it is from.
struct JobClaim {
    std::optional<std::int64_t> rank;
    /// It is 0 if the file does not say.
    std::int64_t worldSize = 0;
    /// The time of an early event, on the producer's clock.
    std::optional<double> startSeconds;
};

/// A run that writes into the folder of an earlier one leaves that one's surplus ranks behind. This tells them apart.
bool mayBeOneJob(const JobClaim& a, const JobClaim& b);

/// All that opscope knows about one kind of file. Only `name`, `content`, `read` and one way to recognise it are
/// needed.
struct FileFormat {
    /// For messages, with its article: "a RunMetadata".
    std::string_view name;
    Content content = Content::Trace;
    /// Adds the file to the recording. Throws `FileError` and `Cancelled`.
    void (*read)(InputStream& stream, Reading& reading) = nullptr;

    /// Judges the first bytes of a binary file, of which there is at least one.
    Match (*matchBinary)(std::string_view head) = nullptr;
    /// Top-level fields that give it away as protobuf text.
    std::vector<std::string_view> textFields;
    /// The keys that give it away as a JSON object. The one that comes first in the file decides.
    std::vector<std::string_view> jsonKeys;
    /// Asked about text that none of the above has claimed.
    bool (*matchOtherText)(std::string_view head, Effort effort) = nullptr;
    /// Asked about an SQLite database.
    bool (*matchDatabase)(const Database& database) = nullptr;
    /// For a protobuf format. Its text and JSON are parsed into this message, so that `read` sees only binary.
    std::unique_ptr<google::protobuf::Message> (*newMessage)() = nullptr;

    /// In a folder, a file for which this says no is passed over.
    bool (*isWorthOpening)(InputStream& stream) = nullptr;
    /// In a folder, traces that state different ranks of one run are one job.
    JobClaim (*jobClaim)(InputStream& stream, SearchDepth depth) = nullptr;
    /// Its producer gives each job a folder of its own, with one file for each host.
    bool isOnePerHost = false;
    /// Whether one of the traces beside it holds all that it does, and so is opened instead.
    bool (*isPoorerCopy)(const std::string& path, const std::vector<std::string>& tracesBeside) = nullptr;
};

/// The registry of formats.
std::span<const FileFormat> fileFormats();

} // namespace opscope
