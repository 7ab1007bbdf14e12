#pragma once

#include "readers/bytes/input_stream.h"

#include <map>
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

/// Says what a file gives to a recording, which decides the files that it can be opened with.
enum class Content : std::uint8_t {
    /// The values from `Graph` to `Variables` are the parts of a tfprof recording. A folder's graph is taken from the
    /// first of `Graph`, `CheckpointGraph` and `SavedModel` that the folder has.
    Graph,
    CheckpointGraph,
    SavedModel,
    EventFile,
    RunMetadata,
    OpLog,
    /// The file is the index of a checkpoint. It is opened only where the user names it.
    Variables,
    /// The file is a whole tfprof recording. An op log or a checkpoint may be opened with it. The log adds nothing.
    SavedProfile,
    /// The file is the trace of one rank of a job, or of several.
    Trace,
    /// The file holds ranks that were reduced earlier.
    Digest,
    /// The file holds the memory of one rank of a job.
    Snapshot,
};

bool isGraph(Content content);
/// Says whether the content is one part of a tfprof recording: a graph, an event file, a RunMetadata, an op log or a
/// checkpoint.
bool isPart(Content content);

/// Says how sure a format is that a file is its own. The surest one reads the file, so the order of formats plays no
/// part.
enum class Match : std::uint8_t { No, Possible, Likely, Certain };

enum class Effort : std::uint8_t {
    /// The user named the file, so detection looks far into it and takes any JSON array for a trace.
    Named,
    /// The file is one of the many in a folder, so detection looks only at its start.
    Browsing,
};

/// Says how much of a file is searched for what it states about its job.
enum class SearchDepth : std::uint8_t { Head, WholeFile };

/// Holds what a trace or a digest says about the job that it is from.
struct JobClaim {
    std::optional<std::int64_t> rank;
    /// Holds the number of ranks in the job, or 0 if the file does not say.
    std::int64_t worldSize = 0;
    /// Holds the time of an early event on the producer's clock, or none if no such time was found.
    std::optional<double> startSeconds;
    /// Holds the time of the latest event, if the whole file was searched, it states no rank, and it has collectives.
    /// Such a trace is part of some job, and only its time can tell which.
    std::optional<double> endSeconds;
    /// Holds, for each numbered rank of a digest, the path of the trace that it was made from.
    std::map<std::string, std::string> tracesOfRanks;
};

/// Says whether two traces may be from the same job, by their world sizes and their times. A training run that writes
/// into the folder of an earlier one leaves that one's surplus ranks behind, and this tells them apart.
bool mayBeOneJob(const JobClaim& a, const JobClaim& b);

/// Holds all that opscope knows about one kind of file. A format needs only `name`, `content`, `read` and one way to
/// recognise its files.
struct FileFormat {
    /// Messages call the format by this name, which includes its article: "a RunMetadata".
    std::string_view name;
    Content content = Content::Trace;
    /// Adds the file to the recording. Throws `FileError` and `Cancelled`.
    void (*read)(InputStream& stream, Reading& reading) = nullptr;

    /// Judges the first bytes of a binary file, of which there is at least one.
    Match (*matchBinary)(std::string_view head) = nullptr;
    /// Lists the top-level fields that identify the format in protobuf text.
    std::vector<std::string_view> textFields;
    /// Lists the keys that identify the format in a JSON object. Of all formats' keys, the first in the file decides.
    std::vector<std::string_view> jsonKeys;
    /// Says whether text is in this format. It is asked only if no format has claimed the text by its fields or keys.
    bool (*matchOtherText)(std::string_view head, Effort effort) = nullptr;
    /// Says whether an SQLite database is in this format.
    bool (*matchDatabase)(const Database& database) = nullptr;
    /// Makes an empty message of a protobuf format. The format's text and JSON are parsed into that message, so that
    /// `read` sees only binary.
    std::unique_ptr<google::protobuf::Message> (*newMessage)() = nullptr;

    /// Says whether a file that was found in a folder is worth opening. If it is not, the search passes over it.
    bool (*isWorthOpening)(InputStream& stream) = nullptr;
    /// Returns what the file says about its job. In a folder, traces that state different ranks of one training run are
    /// opened as one job.
    JobClaim (*jobClaim)(InputStream& stream, SearchDepth depth) = nullptr;
    /// Says whether the format's producer gives each job a folder of its own, with one file for each host.
    bool isOnePerHost = false;
    /// Says whether one of the traces beside the file holds all that the file does, and so is opened instead.
    bool (*isPoorerCopy)(const std::string& path, const std::vector<std::string>& tracesBeside) = nullptr;
};

/// Returns all formats in the registry.
std::span<const FileFormat> fileFormats();

} // namespace opscope
