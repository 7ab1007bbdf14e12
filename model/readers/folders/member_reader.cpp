#include "readers/folders/member_reader.h"

#include "base/input_limits.h"
#include "readers/bytes/held_bytes.h"
#include "readers/folders/archive_walk.h"

namespace opscope {
namespace {

/// Files that come before their turn are held in this much memory at most. One that does not fit is read on another
/// pass through the archive.
constexpr std::size_t kMostHeldBytes = 512 * limits::kMegabyte;

class Advancing : public ByteSource {
public:
    Advancing(ByteSource& source, Progress& progress) : m_source(source), m_progress(progress) {}
    Advancing(std::unique_ptr<ByteSource> source, Progress& progress)
        : m_owned(std::move(source)), m_source(*m_owned), m_progress(progress)
    {
    }

    std::size_t read(char* into, std::size_t capacity) override
    {
        const std::size_t got = m_source.read(into, capacity);
        m_progress.advance(static_cast<std::int64_t>(got));
        return got;
    }

private:
    std::unique_ptr<ByteSource> m_owned;
    ByteSource& m_source;
    Progress& m_progress;
};

} // namespace

MemberReader::MemberReader(const Progress& whole) : m_progress(&whole) {}

MemberReader::~MemberReader() = default;

void MemberReader::expect(const Member& member)
{
    m_expected.emplace(member.archive.get(), member.ordinal);
}

void MemberReader::restart(const std::shared_ptr<const OuterArchive>& archive)
{
    m_walk.reset();
    m_archive = archive;
    auto file = archive->held ? std::make_unique<InputFile>(HeldBytes::replaying(archive->held), m_progress)
                              : std::make_unique<InputFile>(archive->path, m_progress);
    m_walk = std::make_unique<ArchiveWalk>(std::move(file), archive->path, m_progress);
}

void MemberReader::holdIfExpected()
{
    const Key key(m_archive.get(), m_walk->ordinal());
    if (!m_expected.contains(key) || m_held.contains(key))
        return;
    auto held = std::make_shared<HeldBytes>();
    InputStream& stream = m_walk->file().stream();
    while (m_heldBytes + held->memoryBytes() < kMostHeldBytes) {
        const std::string_view block = stream.peek(limits::kMegabyte);
        if (block.empty()) {
            m_heldBytes += held->memoryBytes();
            m_held[key] = held;
            return;
        }
        held->append(block);
        stream.skip(block.size());
    }
}

std::unique_ptr<InputFile> MemberReader::open(const Member& member, const std::string& path, Progress& progress)
{
    const Key key(member.archive.get(), member.ordinal);
    m_expected.erase(key);
    if (const auto held = m_held.extract(key)) {
        m_heldBytes -= held.mapped()->memoryBytes();
        return std::make_unique<InputFile>(std::make_unique<Advancing>(HeldBytes::replaying(held.mapped()), progress),
                                           progress);
    }

    if (!m_walk || m_archive != member.archive || m_walk->ordinal() >= member.ordinal)
        restart(member.archive);
    while (m_walk->next() && m_walk->ordinal() < member.ordinal)
        holdIfExpected();
    if (m_walk->ordinal() != member.ordinal || m_walk->path() != path)
        throw FileError("the archive has changed while it was being read");
    return std::make_unique<InputFile>(std::make_unique<Advancing>(m_walk->file().stream(), progress), progress);
}

} // namespace opscope
