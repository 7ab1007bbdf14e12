#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace opscope {

/// The wording of notes that several readers give.
namespace repairs {
inline constexpr std::string_view kNotUtf8 = "bytes that are not UTF-8 were replaced by U+FFFD";
inline constexpr std::string_view kComma = "a stray or missing comma was corrected";
inline constexpr std::string_view kDamagedRecord = "a damaged record was read only up to the damage";
inline constexpr std::string_view kNegativeDuration = "a negative duration was read as 0";
} // namespace repairs

/// Tells the user about one kind of repair, loss or gap in one file.
struct Note {
    static constexpr std::int64_t kNoOffset = -1;

    std::string file;
    std::string what;
    std::int64_t count = 1;
    /// The offset of the first occurrence in the unpacked UTF-8 bytes, or `kNoOffset` if that is unknown.
    std::int64_t firstOffset = kNoOffset;
    /// The other files that have the same note, apart from the numbers in it.
    std::vector<std::string> alikeFiles;

    std::string text() const;
};

/// Collects the notes of a recording. It counts repeats of a note instead of listing them, and says once what holds for
/// several files.
class Notes {
public:
    /// Names the file that the following notes are about. An empty name stands for the recording as a whole.
    void setFile(std::string file) { m_file = std::move(file); }
    /// Passes that run side by side may both call this, since `sort` later removes the order in which they did.
    void add(std::string_view what, std::int64_t offset = Note::kNoOffset, std::int64_t count = 1);
    /// Adds a note that says that a stretch of the recording is missing, as when a file is cut short.
    void addLoss(std::string_view what, std::int64_t offset = Note::kNoOffset);
    /// Takes over `other`'s notes, whose offsets count from `baseOffset`.
    void addAll(const Notes& other, std::int64_t baseOffset = 0);

    /// Orders each file's notes by where they first apply, whatever the order in which they were found.
    void sort();

    const std::vector<Note>& all() const { return m_notes; }
    std::vector<std::string> texts() const;
    bool hasLoss() const { return m_hasLoss; }

private:
    std::string m_file;
    std::vector<Note> m_notes;
    bool m_hasLoss = false;
};

} // namespace opscope
