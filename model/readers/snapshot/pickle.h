#pragma once

#include "base/progress.h"

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace opscope {

/// Reads the plain data of a Python pickle. A pickle is a program, and this class runs only the instructions that build
/// numbers, text, lists and dictionaries. Values lie in flat tables, so no nesting and no cycle makes anything recurse.
class Pickle {
public:
    struct Value {
        /// Tuples and sets count as lists. Python's `None`, floats and integers past 64 bits count as `Other`.
        enum class Kind : std::uint8_t { Other, Integer, Text, List, Dictionary };

        Kind kind = Kind::Other;
        /// Holds an integer's 64 bits. For a text or a container, it is a number that all references to that one share.
        std::int64_t number = 0;
    };

    /// Parses `bytes`, which must outlive the pickle. Throws `Cancelled` and `FileError`. The error names any class or
    /// function that the pickle asks for.
    Pickle(std::string_view bytes, const Progress& progress);

    Value root() const { return m_stack.back(); }

    /// The accessors below give an empty result for a value of another kind. A pickle can refer to one large container
    /// again and again, so all but `text` throw `FileError` once far more has been looked at than the file holds.
    std::span<const Value> items(Value list);
    Value member(Value dictionary, std::string_view key);
    std::string_view text(Value value) const;
    std::optional<std::int64_t> integer(Value dictionary, std::string_view key);

private:
    /// Runs the next instruction. Returns false if it was the one that ends the pickle.
    bool runInstruction();
    bool runScalarInstruction(unsigned char opcode);
    bool runContainerInstruction(unsigned char opcode);
    std::string_view take(std::uint64_t count);
    std::uint64_t takeUnsigned(std::size_t count);
    void pushInteger(std::string_view littleEndian);
    void pushText(std::string_view text);
    void pushContainer(Value::Kind kind, std::size_t firstItem);
    /// Moves the values from `firstItem` on into the container below them.
    void append(Value::Kind kind, std::size_t firstItem);
    /// Removes the latest mark, and returns the position on the stack of the first value that follows it.
    std::size_t popMark();
    /// Returns the position on the stack at which the last `count` values start.
    std::size_t last(std::size_t count) const;
    void remember(std::uint64_t position);
    void recall(std::uint64_t position);
    [[noreturn]] void refuse(unsigned char opcode);
    void spend(std::size_t visits);

    std::string_view m_rest;
    std::size_t m_size;
    std::size_t m_visitsLeft;
    std::vector<Value> m_stack;
    std::vector<std::size_t> m_marks;
    std::vector<Value> m_memo;
    std::vector<std::string_view> m_texts;
    std::vector<std::vector<Value>> m_containers;
};

} // namespace opscope
