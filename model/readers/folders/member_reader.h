#pragma once

#include "readers/bytes/input_file.h"

#include <map>
#include <set>

namespace opscope {

class ArchiveWalk;

/// An archive that is in no other.
struct OuterArchive {
    std::string path;
    /// Its content, if it cannot be opened twice. Otherwise null.
    std::shared_ptr<const HeldBytes> held;
};

/// A file in an archive.
struct Member {
    std::shared_ptr<const OuterArchive> archive;
    /// See `ArchiveWalk::ordinal`.
    std::size_t ordinal = 0;
    std::int64_t unpackedBytes = 0;
    /// What is wrong with its packaging.
    Notes notes;
};

/// Opens files in archives. An archive can only be read from its start, so this goes on from the last file if it can.
class MemberReader {
public:
    /// It stops when `whole` does, but does not advance it.
    explicit MemberReader(const Progress& whole);
    ~MemberReader();

    /// Says that `member` will be opened, so that it is kept in memory if it comes before its turn.
    void expect(const Member& member);
    /// The result reads from this object, until the next call. It advances `progress` by its unpacked bytes, and
    /// has no notes, since `member` has them. Throws `FileError`.
    std::unique_ptr<InputFile> open(const Member& member, const std::string& path, Progress& progress);

private:
    using Key = std::pair<const OuterArchive*, std::size_t>;

    void restart(const std::shared_ptr<const OuterArchive>& archive);
    void holdIfExpected();

    Progress m_progress;
    std::shared_ptr<const OuterArchive> m_archive;
    std::unique_ptr<ArchiveWalk> m_walk;
    std::set<Key> m_expected;
    std::map<Key, std::shared_ptr<const HeldBytes>> m_held;
    std::size_t m_heldBytes = 0;
};

} // namespace opscope
