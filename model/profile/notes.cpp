#include "profile/notes.h"

#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <mutex>

namespace opscope {

namespace {

/// Drops each number, with any unit that is attached to it.
std::string withoutFigures(std::string_view what)
{
    std::string rest;
    bool isInFigure = false;
    for (const char c : what) {
        isInFigure = text::isDigit(c) ||
                     (isInFigure && (std::isalpha(static_cast<unsigned char>(c)) != 0 || c == '.' || c == ','));
        if (!isInFigure)
            rest += c;
    }
    return rest;
}

} // namespace

std::string Note::text() const
{
    std::string result = file.empty() ? what : file + ": " + what;
    if (firstOffset != kNoOffset)
        result += fmt::format(" ({}, first at byte {})", units::counted(count, "time"), firstOffset);
    else if (count > 1)
        result += fmt::format(" ({})", units::counted(count, "time"));
    if (!alikeFiles.empty())
        result += "; likewise in " + text::someOf(alikeFiles, 3);
    return unicode::printable(result);
}

void Notes::add(std::string_view what, std::int64_t offset, std::int64_t count)
{
    // Notes that quote the input could otherwise grow without bound.
    constexpr std::size_t kMostKinds = 500;
    static std::mutex adding;
    const std::lock_guard lock(adding);
    constexpr std::string_view kOverflow = "further notes were left out";

    const auto same = std::find_if(m_notes.rbegin(), m_notes.rend(), [&](const Note& note) {
        return note.what == kOverflow || (note.what == what && note.file == m_file);
    });
    if (same == m_notes.rend()) {
        const std::string pattern = withoutFigures(what);
        const auto alike = std::ranges::find_if(m_notes, [&](const Note& note) {
            return !m_file.empty() && !note.file.empty() && note.file != m_file && withoutFigures(note.what) == pattern;
        });
        if (alike != m_notes.end()) {
            if (alike->alikeFiles.empty() || alike->alikeFiles.back() != m_file)
                alike->alikeFiles.push_back(m_file);
            return;
        }
        m_notes.push_back({m_file, std::string(m_notes.size() < kMostKinds ? what : kOverflow), count, offset});
        return;
    }
    same->count += count;
    if (offset != Note::kNoOffset && (same->firstOffset == Note::kNoOffset || offset < same->firstOffset))
        same->firstOffset = offset;
}

void Notes::addLoss(std::string_view what, std::int64_t offset)
{
    add(what, offset);
    m_hasLoss = true;
}

void Notes::addAll(const Notes& other, std::int64_t baseOffset)
{
    m_hasLoss = m_hasLoss || other.m_hasLoss;
    for (const Note& note : other.m_notes) {
        const bool hasOffset = note.firstOffset != Note::kNoOffset;
        add(note.what, hasOffset ? baseOffset + note.firstOffset : Note::kNoOffset, note.count);
    }
}

void Notes::sort()
{
    for (auto first = m_notes.begin(); first != m_notes.end();) {
        const auto last =
            std::find_if(first, m_notes.end(), [&](const Note& note) { return note.file != first->file; });
        // As an unsigned number `kNoOffset` is the largest, so notes without an offset come last.
        std::sort(first, last, [](const Note& a, const Note& b) {
            return std::pair(static_cast<std::uint64_t>(a.firstOffset), a.what) <
                   std::pair(static_cast<std::uint64_t>(b.firstOffset), b.what);
        });
        first = last;
    }
}

std::vector<std::string> Notes::texts() const
{
    std::vector<std::string> result;
    result.reserve(m_notes.size());
    for (const Note& note : m_notes)
        result.push_back(note.text());
    return result;
}

} // namespace opscope
