#include "base/text.h"
#include "base/unicode.h"
#include "readers/bytes/archive.h"
#include "readers/detection.h"
#include "readers/reading.h"
#include "readers/recordings.h"

#include <fmt/format.h>

/// A tar archive of one job's traces. It is read once, from start to end, so its first trace decides which job that is.
namespace opscope {
namespace {

class JobInArchive {
public:
    explicit JobInArchive(Reading& reading) : m_reading(reading), m_notes(reading.builder.notes()) {}

    void add(const std::string& path, std::unique_ptr<ByteSource> content)
    {
        const std::size_t laneCount = m_reading.builder.profile().lanes.size();
        m_reading.beginMember(path);
        try {
            InputFile file(std::move(content), m_reading.builder.progress());
            read(path, file);
            m_notes.addAll(file.notes());
        } catch (const FileError& error) {
            // What has been added cannot be taken back, so only a file that has added nothing can be left out.
            if (m_reading.builder.profile().lanes.size() != laneCount)
                throw FileError(fmt::format("{}: {}", unicode::printable(path), error.what()));
            m_notes.add(fmt::format("this file was left out: {}", error.what()));
        }
    }

    bool isEmpty() const { return m_format == nullptr; }

private:
    void read(const std::string& path, InputFile& file)
    {
        const Detected detected = detect(file, Effort::Browsing);
        const FileFormat* format = detected.format;
        const bool isMessageAsText =
            format != nullptr && format->newMessage != nullptr && detected.encoding != Encoding::Binary;
        if (format == nullptr || format->content != Content::Trace || format->isWorthOpening != nullptr ||
            isMessageAsText) {
            if (isNamedLikeTrace(path))
                throw FileError("it is empty, cut short or no trace");
            return;
        }
        JobClaim claim = format->jobClaim != nullptr ? format->jobClaim(file.stream()) : JobClaim();
        if (!claim.rank)
            claim.rank = rankInName(path);
        const std::string folder = path.substr(0, path.size() - text::baseName(path).size());
        if (!isEmpty() && !joins(*format, claim, folder))
            throw FileError("it is another recording; unpack the archive to open it");
        format->read(file.stream(), m_reading);
        if (isEmpty()) {
            m_format = format;
            m_first = claim;
            m_folder = folder;
        }
        m_ranks.insert(claim.rank);
    }

    bool joins(const FileFormat& format, const JobClaim& claim, const std::string& folder) const
    {
        if (&format != m_format)
            return false;
        if (format.isOnePerHost)
            return folder == m_folder;
        return m_first.rank && claim.rank && !m_ranks.contains(claim.rank) && mayBeOneRun(m_first, claim);
    }

    Reading& m_reading;
    Notes& m_notes;
    /// These three are the first trace's.
    const FileFormat* m_format = nullptr;
    JobClaim m_first;
    std::string m_folder;
    std::set<std::optional<std::int64_t>> m_ranks;
};

void read(InputStream& stream, Reading& reading)
{
    Archive archive(stream);
    JobInArchive job(reading);
    while (const std::optional<std::string> path = archive.next()) {
        // macOS adds a hidden file of attributes for each real one.
        if (!text::baseName(*path).starts_with('.'))
            job.add(*path, archive.content());
    }
    const std::string damage =
        archive.damage().empty() ? "" : fmt::format("the archive is damaged or cut short ({})", archive.damage());
    if (job.isEmpty())
        throw FileError(damage.empty()
                            ? "the archive holds no Chrome trace and no XSpace; unpack it to open other profiles"
                            : damage);
    reading.builder.provenance().isMeantAsWholeJob = true;
    reading.builder.notes().setFile({});
    if (!damage.empty())
        reading.builder.notes().add(damage + "; what follows is lost");
}

} // namespace

FileFormat tarFormat()
{
    return {.name = "a tar archive",
            .content = Content::Trace,
            .read = read,
            .matchBinary = [](std::string_view head) { return startsWithTar(head) ? Match::Certain : Match::No; },
            // In a folder it is most often a copy of the files beside it.
            .isWorthOpening = [](InputStream&) { return false; }};
}

} // namespace opscope
