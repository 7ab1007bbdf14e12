#pragma once

#include "readers/bytes/input_file.h"

#include <map>
#include <set>

namespace opscope {

class ArchiveWalk;

/// Describes an archive that is not inside another one.
struct OuterArchive {
    std::string path;
    /// Holds the archive's content if it cannot be opened twice. Otherwise it is null.
    std::shared_ptr<const HeldBytes> held;
};

/// Describes a file in an archive.
struct Member {
    std::shared_ptr<const OuterArchive> archive;
    /// Holds the file's position in the archive, as `ArchiveWalk::ordinal` counts it.
    std::size_t ordinal = 0;
    std::int64_t unpackedBytes = 0;
    /// Lists what is wrong with the file's packaging.
    Notes notes;
};

/// Opens files in archives. An archive can only be read in order from its start, so the reader goes on from the file
/// that it opened last if it can.
class MemberReader {
public:
    /// Makes a reader that stops when `whole` is cancelled, but does not advance `whole`.
    explicit MemberReader(const Progress& whole);
    ~MemberReader();

    /// Says that `member` will be opened, so that it is kept in memory if it comes before its turn.
    void expect(const Member& member);
    /// Opens a member. The result reads from this object, and lasts until the next call. It advances `progress` by its
    /// unpacked bytes, and has no notes, since `member` has them. Throws `FileError`.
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
