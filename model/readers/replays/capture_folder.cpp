#include "readers/replays/capture_folder.h"

#include "base/input_limits.h"
#include "base/json_parsing.h"
#include "base/text.h"
#include "base/unicode.h"
#include "readers/reading.h"

#include <fmt/format.h>

namespace opscope {

namespace {

/// Runs `read`. If that fails, the file is left out with a note, since the recording is whole without it.
template <class Read>
void readOrLeaveOut(const Found& file, Notes& notes, Read read)
{
    try {
        read();
    } catch (const FileError& error) {
        notes.add(fmt::format("capture_traces/{} was left out: {}", unicode::printable(text::baseName(file.path)),
                              error.what()));
    }
}

} // namespace

CaptureFolder::CaptureFolder(const std::vector<Found>& files, const ReadSettings& settings, const Progress& whole)
    : m_settings(settings), m_whole(whole), m_progress(&whole), m_members(whole), m_library(m_progress)
{
    m_settings.keepArguments = m_settings.keepForSql = false;
    for (const Found& file : files) {
        if (text::baseName(file.path) == "execution_details.json")
            m_unreadList = file;
        else if (file.holds(Content::Trace) || !file.fault.empty())
            m_traces.push_back({file});
    }
}

std::unique_ptr<InputFile> CaptureFolder::open(const Found& file)
{
    std::unique_ptr<InputFile> opened = file.member ? m_members.open(*file.member, file.path, m_progress)
                                                    : std::make_unique<InputFile>(file.path, m_progress);
    if (!file.holds(Content::Trace) || file.detected.encoding != Encoding::Binary)
        opened->decodeAsText();
    return opened;
}

void CaptureFolder::readBatchSizes(const Found& details)
{
    simdjson::dom::parser parser;
    simdjson::dom::array entries;
    if (json::parse(parser, open(details)->stream().peek(limits::kStringBytes)).get(entries) != simdjson::SUCCESS)
        throw FileError("it is not a list in JSON");
    for (const simdjson::dom::element entry : entries) {
        std::string_view name;
        const std::optional<std::int64_t> size = json::wholeNumberIn(entry["batch_size"]);
        if (entry["file"].get(name) != simdjson::SUCCESS || !size)
            continue;
        std::string_view mode;
        const CapturedBatch batch{entry["mode"].get(mode) == simdjson::SUCCESS ? std::string(mode) : "", *size};
        m_library.addBatch(batch);
        for (Trace& trace : m_traces) {
            if (text::baseName(trace.file.path) == text::baseName(name))
                trace.batch = batch;
        }
    }
}

void CaptureFolder::read(const Trace& trace)
{
    if (!trace.file.holds(Content::Trace))
        throw FileError(trace.file.fault);
    Progress progress(&m_whole);
    Reading reading(progress, m_settings, 1);
    trace.file.detected.format->read(open(trace.file)->stream(), reading);
    const Profile& profile = reading.builder.profile();
    m_library.add(profile, profile.slices.ids(), findCaptures(profile, profile.slices.ids()), trace.batch);
}

const CaptureLibrary& CaptureFolder::capturesFor(std::string_view rank, std::optional<std::int64_t> batchSize,
                                                 Notes& notes)
{
    if (const std::optional<Found> list = std::exchange(m_unreadList, std::nullopt))
        readOrLeaveOut(*list, notes, [&] { readBatchSizes(*list); });
    // Often only the first rank records its captures, and the others make the same.
    const bool hasOwn = std::ranges::any_of(m_traces, [&](const Trace& trace) { return trace.file.rank == rank; });
    for (Trace& trace : m_traces) {
        const bool isNeeded = (!hasOwn || trace.file.rank == rank) &&
                              (!batchSize || !trace.batch || isPaddedTo(*trace.batch, *batchSize, m_library.batches()));
        if (isNeeded && !std::exchange(trace.isRead, true))
            readOrLeaveOut(trace.file, notes, [&] { read(trace); });
    }
    return m_library;
}

} // namespace opscope
