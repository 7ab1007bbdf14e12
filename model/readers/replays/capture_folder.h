#pragma once

#include "readers/folders/inspection.h"
#include "readers/read_settings.h"
#include "readers/replays/capture_library.h"

namespace opscope {

/// Reads the traces in a `capture_traces` folder, where vLLM and SGLang record how they capture their graphs. There is
/// a trace for each size of batch, and each is read when it is first needed.
class CaptureFolder {
public:
    /// `files` are all that the folder holds.
    CaptureFolder(const std::vector<Found>& files, const ReadSettings& settings, const Progress& whole);

    /// Reads the captures that a step of this rank and batch size may replay, or all if it is none, and returns all
    /// that have been read. A file that cannot be read gets a note. Throws `Cancelled`.
    const CaptureLibrary& capturesFor(std::string_view rank, std::optional<std::int64_t> batchSize, Notes& notes);

private:
    struct Trace {
        Found file;
        std::optional<CapturedBatch> batch;
        bool isRead = false;
    };

    std::unique_ptr<InputFile> open(const Found& file);
    void readBatchSizes(const Found& details);
    void read(const Trace& trace);

    ReadSettings m_settings;
    const Progress& m_whole;
    Progress m_progress;
    MemberReader m_members;
    std::vector<Trace> m_traces;
    /// The file that lists the traces' sizes of batch. It is none once it has been read, or if there is no such file.
    std::optional<Found> m_unreadList;
    CaptureLibrary m_library;
};

} // namespace opscope
