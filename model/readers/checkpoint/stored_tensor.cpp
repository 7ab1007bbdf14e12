#include "readers/checkpoint/stored_tensor.h"

#include "base/input_limits.h"
#include "base/unicode.h"
#include "readers/protobuf/wire.h"
#include "readers/tfprof/parts.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <isa-l/crc.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <istream>

namespace opscope {
namespace {

/// tfprof cuts a tensor's text at this length. No value takes fewer than two characters.
constexpr std::size_t kMostCharacters = 10'000;
constexpr std::size_t kMostValues = kMostCharacters;
constexpr std::int64_t kStringType = 7;

enum EntryField : std::uint8_t { Type = 1, Shape, Shard, Offset, Size, Checksum, SliceList };

/// Adds up the CRC-32C of some bytes.
class Castagnoli {
public:
    void add(std::string_view bytes)
    {
        m_inverse = crc32_iscsi(reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data())),
                                static_cast<int>(bytes.size()), m_inverse);
    }

    void require(std::uint32_t masked) const
    {
        // A checkpoint stores the sum rotated and with a constant added, as LevelDB does.
        constexpr int kRotationBits = 15;
        constexpr std::uint32_t kMask = 0xa282ead8;
        if (std::rotr(~m_inverse, kRotationBits) + kMask != masked)
            throw FileError("the data do not match their checksum");
    }

private:
    std::uint32_t m_inverse = ~std::uint32_t{0};
};

template <class Number>
Number numberAt(const char* bytes)
{
    Number number;
    std::memcpy(&number, bytes, sizeof number);
    return number;
}

/// tfprof rounds to six significant digits before it prints two decimals.
std::string realText(double value)
{
    // The window runs in the user's locale, in which `strtod` may expect a comma.
    double rounded = 0;
    return fmt::format("{:.2f}", absl::SimpleAtod(fmt::format("{:.6g}", value), &rounded) ? rounded : value);
}

template <class Number>
std::string elementText(const char* bytes)
{
    if constexpr (std::is_floating_point_v<Number>)
        return realText(numberAt<Number>(bytes));
    else
        return std::to_string(numberAt<Number>(bytes));
}

/// A bfloat16 is the upper half of a float.
std::string bfloat16Text(const char* bytes)
{
    return realText(std::bit_cast<float>(std::uint32_t{numberAt<std::uint16_t>(bytes)} << 16));
}

/// A half has a sign, 5 bits of exponent and 10 bits of fraction.
std::string halfText(const char* bytes)
{
    const int bits = numberAt<std::uint16_t>(bytes);
    const int exponent = (bits >> 10) & 0x1f;
    const int fraction = bits & 0x3ff;
    double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 0x400, exponent - 25);
    if (exponent == 0x1f)
        size = fraction == 0 ? INFINITY : NAN;
    return realText((bits & 0x8000) != 0 ? -size : size);
}

struct StoredType {
    std::int64_t number;
    std::size_t bytes;
    std::string (*text)(const char* bytes);
};

template <class Number>
constexpr StoredType plainType(std::int64_t number)
{
    return {number, sizeof(Number), elementText<Number>};
}

constexpr std::array kStoredTypes{
    plainType<float>(1),          plainType<double>(2),        plainType<std::int32_t>(3),
    plainType<std::uint8_t>(4),   plainType<std::int16_t>(5),  plainType<std::int8_t>(6),
    plainType<std::int64_t>(9),   plainType<std::uint8_t>(10), StoredType{14, 2, bfloat16Text},
    plainType<std::uint16_t>(17), StoredType{19, 2, halfText}, plainType<std::uint32_t>(22),
    plainType<std::uint64_t>(23)};

/// Returns the number of elements, or some number above all that a file can hold.
std::uint64_t elementCountOf(const StoredTensor& tensor)
{
    Wide count = 1;
    for (const std::uint64_t size : tensor.shape)
        count = std::min<Wide>(count * size, limits::kUnpackedBytes + 1);
    return static_cast<std::uint64_t>(count);
}

std::string takeBytes(std::istream& shard, std::size_t count)
{
    std::string bytes(count, '\0');
    if (!shard.read(bytes.data(), static_cast<std::streamsize>(count)))
        throw FileError("the data are cut short");
    return bytes;
}

/// Returns the texts of the tensor's first elements. The rest is read too, for the sake of the checksum.
std::vector<std::string> readNumbers(const StoredTensor& tensor, std::istream& shard, const Progress& progress)
{
    const auto* const type = std::ranges::find(kStoredTypes, tensor.type, &StoredType::number);
    if (type == kStoredTypes.end())
        throw FileError("opscope cannot print the type");
    if (elementCountOf(tensor) * type->bytes != tensor.bytes)
        throw FileError("the size does not match the shape");

    std::vector<std::string> texts;
    Castagnoli checksum;
    for (std::uint64_t done = 0; done < tensor.bytes; done += limits::kMegabyte) {
        progress.check();
        const std::string chunk = takeBytes(shard, std::min<std::uint64_t>(tensor.bytes - done, limits::kMegabyte));
        checksum.add(chunk);
        for (std::size_t at = 0; at < chunk.size() && texts.size() < kMostValues; at += type->bytes)
            texts.push_back(type->text(&chunk[at]));
    }
    checksum.require(tensor.maskedChecksum);
    return texts;
}

/// A tensor of strings is stored as their lengths, a checksum of the lengths, and the strings.
std::vector<std::string> readStrings(const StoredTensor& tensor, std::istream& shard)
{
    limits::checkStringLength(tensor.bytes);
    const std::string stored = takeBytes(shard, tensor.bytes);
    std::string_view rest = stored;
    Castagnoli checksum;
    std::vector<std::uint32_t> lengths;
    for (std::uint64_t left = elementCountOf(tensor); left > 0; --left) {
        std::uint64_t length = 0;
        if (!wire::takeVarint(rest, length))
            throw FileError("the size does not match the shape");
        // The checksum takes each length as four bytes.
        lengths.push_back(static_cast<std::uint32_t>(length));
        checksum.add({reinterpret_cast<const char*>(&lengths.back()), sizeof lengths.back()});
    }
    checksum.add(rest);
    checksum.require(tensor.maskedChecksum);

    const auto take = [&](std::size_t count) {
        const std::string_view taken = rest.substr(0, count);
        rest.remove_prefix(taken.size());
        return taken;
    };
    take(sizeof(std::uint32_t));
    lengths.resize(std::min(lengths.size(), kMostValues));
    std::vector<std::string> texts;
    for (const std::uint32_t length : lengths)
        texts.push_back("'" + unicode::printable(take(length).substr(0, kMostCharacters)) + "'");
    return texts;
}

std::string inBrackets(const std::vector<std::string>& values, std::vector<std::uint64_t> shape)
{
    constexpr std::string_view kClosing = "],\n";
    if (shape.empty())
        shape = {1};
    std::string text = "[";
    auto value = values.begin();
    // There is a count for each open bracket, of the members that it is still to get.
    std::vector<std::uint64_t> missing{shape.front()};
    while (text.size() <= kMostCharacters) {
        if (missing.back() == 0) {
            missing.pop_back();
            if (missing.empty())
                break;
            text += kClosing;
            continue;
        }
        --missing.back();
        if (missing.size() == shape.size()) {
            text += *value++ + ' ';
        } else {
            text += '[';
            missing.push_back(shape[missing.size()]);
        }
    }
    text.resize(unicode::firstBytes(text, kMostCharacters).size());
    text += kClosing;
    return text.size() >= kMostCharacters ? text + "...omitted from display\n\n" : text;
}

} // namespace

StoredTensor::StoredTensor(std::string_view entry)
{
    const wire::Message fields(entry);
    type = fields[Type].integer();
    const std::vector<std::int64_t> sizes = sizesOfShape(fields[Shape]);
    shape.assign(sizes.begin(), sizes.end());
    shard = fields[Shard].value;
    offsetBytes = fields[Offset].value;
    bytes = fields[Size].value;
    maskedChecksum = static_cast<std::uint32_t>(fields[Checksum].value);
    limits::checkFieldLength(offsetBytes);
    limits::checkFieldLength(bytes);
}

bool StoredTensor::isSliced(std::string_view entry)
{
    return wire::Message(entry)[SliceList].number != 0;
}

std::string valuesOf(const StoredTensor& tensor, std::istream& shard, const Progress& progress)
{
    shard.seekg(static_cast<std::streamoff>(tensor.offsetBytes));
    return inBrackets(tensor.type == kStringType ? readStrings(tensor, shard) : readNumbers(tensor, shard, progress),
                      tensor.shape);
}

} // namespace opscope
