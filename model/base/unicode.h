#pragma once

#include <string>
#include <string_view>

/// These functions check, repair and cut UTF-8.
namespace opscope::unicode {

bool isUtf8(std::string_view bytes);
/// Replaces each invalid sequence of bytes by U+FFFD.
std::string repairedUtf8(std::string_view bytes);
std::size_t characterCount(std::string_view text);
/// Returns the longest prefix of at most `bytes` bytes that ends between characters.
std::string_view firstBytes(std::string_view text, std::size_t bytes);
/// Returns `text` if it has at most `characters` characters. Otherwise it returns that many, with the last three
/// replaced by dots.
std::string shortened(std::string_view text, std::size_t characters);
/// Spells out control characters, so that the text cannot move a terminal's cursor, or break or reorder a line.
std::string printable(std::string_view text);

} // namespace opscope::unicode
