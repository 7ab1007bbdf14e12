#include "readers/snapshot/pickle.h"

#include "base/input_limits.h"
#include "base/text.h"
#include "base/unicode.h"

#include <fmt/format.h>

namespace opscope {
namespace {

using Kind = Pickle::Value::Kind;

/// Lists the opcodes of protocols 2 to 5 that opscope knows, by the names that Python's pickletools gives them.
enum Opcode : unsigned char {
    Mark = '(',
    EmptyTuple = ')',
    Stop = '.',
    BinBytes = 'B',
    ShortBinBytes = 'C',
    BinFloat = 'G',
    BinInt = 'J',
    BinInt1 = 'K',
    BinInt2 = 'M',
    None = 'N',
    BinString = 'T',
    ShortBinString = 'U',
    BinUnicode = 'X',
    EmptyList = ']',
    Append = 'a',
    Global = 'c',
    Appends = 'e',
    BinGet = 'h',
    Inst = 'i',
    LongBinGet = 'j',
    BinPut = 'q',
    LongBinPut = 'r',
    SetItem = 's',
    Tuple = 't',
    SetItems = 'u',
    EmptyDict = '}',
    Proto = 0x80,
    Tuple1 = 0x85,
    Tuple2 = 0x86,
    Tuple3 = 0x87,
    NewTrue = 0x88,
    NewFalse = 0x89,
    Long1 = 0x8a,
    Long4 = 0x8b,
    ShortBinUnicode = 0x8c,
    BinUnicode8 = 0x8d,
    BinBytes8 = 0x8e,
    EmptySet = 0x8f,
    AddItems = 0x90,
    FrozenSet = 0x91,
    StackGlobal = 0x93,
    Memoize = 0x94,
    Framing = 0x95,
    ByteArray8 = 0x96,
};

/// Limits how many values may be looked at for each byte of the pickle. A real snapshot needs fewer than two.
constexpr std::size_t kVisitsPerByte = 32;

[[noreturn]] void refuseDamage()
{
    throw FileError("the pickle is damaged");
}

} // namespace

Pickle::Pickle(std::string_view bytes, const Progress& progress)
    : m_rest(bytes), m_size(bytes.size()), m_visitsLeft(kVisitsPerByte * m_size)
{
    while (runInstruction())
        progress.check();
    if (m_stack.size() != 1)
        refuseDamage();
}

std::string_view Pickle::take(std::uint64_t count)
{
    if (count > m_rest.size())
        throw FileError("the pickle is cut short, and part of a snapshot would give wrong figures");
    const std::string_view taken = m_rest.substr(0, count);
    m_rest.remove_prefix(count);
    return taken;
}

std::uint64_t Pickle::takeUnsigned(std::size_t count)
{
    const std::string_view bytes = take(count);
    std::uint64_t value = 0;
    for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte)
        value = value << 8 | static_cast<unsigned char>(*byte);
    return value;
}

void Pickle::pushInteger(std::string_view littleEndian)
{
    // A number from 2^63 up has a ninth byte, only to show that it is positive.
    if (littleEndian.size() == sizeof(std::int64_t) + 1 && littleEndian.back() == '\0')
        littleEndian.remove_suffix(1);
    if (littleEndian.size() > sizeof(std::int64_t)) {
        m_stack.emplace_back();
        return;
    }
    const bool isNegative = !littleEndian.empty() && static_cast<signed char>(littleEndian.back()) < 0;
    std::uint64_t value = isNegative ? ~std::uint64_t{0} : 0;
    for (auto byte = littleEndian.rbegin(); byte != littleEndian.rend(); ++byte)
        value = value << 8 | static_cast<unsigned char>(*byte);
    m_stack.push_back({Kind::Integer, static_cast<std::int64_t>(value)});
}

void Pickle::pushText(std::string_view text)
{
    m_stack.push_back({Kind::Text, std::ssize(m_texts)});
    m_texts.push_back(text);
}

void Pickle::pushContainer(Kind kind, std::size_t firstItem)
{
    m_containers.emplace_back(m_stack.begin() + static_cast<std::ptrdiff_t>(firstItem), m_stack.end());
    m_stack.resize(firstItem);
    m_stack.push_back({kind, std::ssize(m_containers) - 1});
}

void Pickle::append(Kind kind, std::size_t firstItem)
{
    const bool lacksValue = kind == Kind::Dictionary && (m_stack.size() - firstItem) % 2 != 0;
    if (firstItem == 0 || m_stack[firstItem - 1].kind != kind || lacksValue)
        refuseDamage();
    std::vector<Value>& items = m_containers[static_cast<std::size_t>(m_stack[firstItem - 1].number)];
    items.insert(items.end(), m_stack.begin() + static_cast<std::ptrdiff_t>(firstItem), m_stack.end());
    m_stack.resize(firstItem);
}

std::size_t Pickle::popMark()
{
    if (m_marks.empty() || m_marks.back() > m_stack.size())
        refuseDamage();
    const std::size_t mark = m_marks.back();
    m_marks.pop_back();
    return mark;
}

std::size_t Pickle::last(std::size_t count) const
{
    if (count > m_stack.size())
        refuseDamage();
    return m_stack.size() - count;
}

void Pickle::remember(std::uint64_t position)
{
    // Python numbers the memo's entries in order, so there are fewer of them than bytes that have been read.
    if (position > m_size - m_rest.size())
        refuseDamage();
    m_memo.resize(std::max<std::size_t>(m_memo.size(), position + 1));
    m_memo[position] = m_stack[last(1)];
}

void Pickle::recall(std::uint64_t position)
{
    if (position >= m_memo.size())
        refuseDamage();
    m_stack.push_back(m_memo[position]);
}

void Pickle::refuse(unsigned char opcode)
{
    std::string_view module = text::before(m_rest, "\n");
    std::string_view name = text::before(text::after(m_rest, "\n"), "\n");
    if (opcode == StackGlobal) {
        module = text(m_stack[last(2)]);
        name = text(m_stack.back());
    } else if (opcode != Global && opcode != Inst) {
        throw FileError(
            fmt::format("the pickle is damaged, or has an instruction that builds no plain data (0x{:02x}, at byte {})",
                        opcode, m_size - m_rest.size() - 1));
    }
    const auto shown = [](std::string_view part) {
        return unicode::printable(unicode::repairedUtf8(part.substr(0, 100)));
    };
    throw FileError(
        fmt::format("the pickle names the class or function {}.{}; a memory snapshot holds only plain data, and "
                    "opscope runs nothing from a file",
                    shown(module), shown(name)));
}

bool Pickle::runScalarInstruction(unsigned char opcode)
{
    switch (opcode) {
    case None:
        m_stack.emplace_back();
        return true;
    case BinFloat:
        take(sizeof(double));
        m_stack.emplace_back();
        return true;
    case NewTrue:
    case NewFalse:
        m_stack.push_back({Kind::Integer, opcode == NewTrue ? 1 : 0});
        return true;
    case BinInt1:
    case BinInt2:
        m_stack.push_back({Kind::Integer, static_cast<std::int64_t>(takeUnsigned(opcode == BinInt1 ? 1 : 2))});
        return true;
    case BinInt:
        pushInteger(take(4));
        return true;
    case Long1:
    case Long4:
        pushInteger(take(takeUnsigned(opcode == Long1 ? 1 : 4)));
        return true;
    case ShortBinUnicode:
    case ShortBinString:
    case ShortBinBytes:
        pushText(take(takeUnsigned(1)));
        return true;
    case BinUnicode:
    case BinString:
    case BinBytes:
        pushText(take(takeUnsigned(4)));
        return true;
    case BinUnicode8:
    case BinBytes8:
    case ByteArray8:
        pushText(take(takeUnsigned(8)));
        return true;
    default:
        return false;
    }
}

bool Pickle::runContainerInstruction(unsigned char opcode)
{
    switch (opcode) {
    case EmptyList:
    case EmptyTuple:
    case EmptySet:
    case EmptyDict:
        pushContainer(opcode == EmptyDict ? Kind::Dictionary : Kind::List, last(0));
        return true;
    case Tuple1:
    case Tuple2:
    case Tuple3:
        pushContainer(Kind::List, last(opcode - Tuple1 + 1U));
        return true;
    case Tuple:
    case FrozenSet:
        pushContainer(Kind::List, popMark());
        return true;
    case Append:
    case Appends:
    case AddItems:
        append(Kind::List, opcode == Append ? last(1) : popMark());
        return true;
    case SetItem:
    case SetItems:
        append(Kind::Dictionary, opcode == SetItem ? last(2) : popMark());
        return true;
    default:
        return false;
    }
}

bool Pickle::runInstruction()
{
    const auto opcode = static_cast<unsigned char>(take(1)[0]);
    switch (opcode) {
    case Stop:
        return false;
    case Proto:
    case Framing:
        take(opcode == Proto ? 1 : 8);
        break;
    case Mark:
        m_marks.push_back(m_stack.size());
        limits::checkNesting(m_marks.size());
        break;
    case Memoize:
        remember(m_memo.size());
        break;
    case BinPut:
    case LongBinPut:
        remember(takeUnsigned(opcode == BinPut ? 1 : 4));
        break;
    case BinGet:
    case LongBinGet:
        recall(takeUnsigned(opcode == BinGet ? 1 : 4));
        break;
    default:
        if (!runScalarInstruction(opcode) && !runContainerInstruction(opcode))
            refuse(opcode);
    }
    return true;
}

void Pickle::spend(std::size_t visits)
{
    if (visits > m_visitsLeft)
        throw FileError(
            fmt::format("the pickle's shared references expand it past the limit of {} values a byte", kVisitsPerByte));
    m_visitsLeft -= visits;
}

std::span<const Pickle::Value> Pickle::items(Value list)
{
    if (list.kind != Kind::List)
        return {};
    const std::vector<Value>& values = m_containers[static_cast<std::size_t>(list.number)];
    spend(values.size());
    return values;
}

Pickle::Value Pickle::member(Value dictionary, std::string_view key)
{
    if (dictionary.kind != Kind::Dictionary)
        return {};
    const std::vector<Value>& entries = m_containers[static_cast<std::size_t>(dictionary.number)];
    spend(entries.size() / 2);
    for (std::size_t at = 0; at < entries.size(); at += 2) {
        if (text(entries[at]) == key)
            return entries[at + 1];
    }
    return {};
}

std::string_view Pickle::text(Value value) const
{
    return value.kind == Kind::Text ? m_texts[static_cast<std::size_t>(value.number)] : std::string_view();
}

std::optional<std::int64_t> Pickle::integer(Value dictionary, std::string_view key)
{
    const Value value = member(dictionary, key);
    return value.kind == Kind::Integer ? std::optional(value.number) : std::nullopt;
}

} // namespace opscope
