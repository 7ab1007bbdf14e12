#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

/// This file defines typed indexes, and the vectors that they index.
namespace opscope {

inline constexpr std::uint32_t kNoIndex = std::numeric_limits<std::uint32_t>::max();

/// The chunks of rows that cores work on side by side begin at multiples of this, so no two share a page of a column.
inline constexpr std::uint32_t kChunkAlignment = 512;

/// An index into one kind of table. The default value means "none" and converts to false.
template <class Tag>
struct Id {
    std::uint32_t index = kNoIndex;

    Id() = default;
    explicit Id(std::size_t position) : index(static_cast<std::uint32_t>(position)) {}
    explicit operator bool() const { return index != kNoIndex; }
    friend bool operator==(Id, Id) = default;
    friend bool operator<(Id a, Id b) { return a.index < b.index; }
    template <class Hash>
    friend Hash AbslHashValue(Hash state, Id id) // NOLINT(readability-identifier-naming): Abseil looks this name up
    {
        return Hash::combine(std::move(state), id.index);
    }
};

/// The ids from `first` up to but not including `last`, for range-based loops.
template <class IdType>
struct IdRange {
    struct Iterator {
        std::uint32_t index;
        IdType operator*() const { return IdType(index); }
        void operator++() { ++index; }
        bool operator==(const Iterator&) const = default;
    };
    std::uint32_t first = 0;
    std::uint32_t last = 0;

    Iterator begin() const { return {first}; }
    Iterator end() const { return {last}; }
    std::size_t size() const { return last - first; }
    bool empty() const { return first == last; }
};

/// A vector that only the right kind of id can index.
template <class IdType, class Value>
class Column : public std::vector<Value> {
    using Base = std::vector<Value>;

public:
    using Base::Base;

    typename Base::reference operator[](IdType id) { return Base::operator[](id.index); }
    typename Base::const_reference operator[](IdType id) const { return Base::operator[](id.index); }
    IdRange<IdType> ids() const { return {0, static_cast<std::uint32_t>(this->size())}; }
    IdType add(Value value)
    {
        this->push_back(std::move(value));
        return IdType(this->size() - 1);
    }
    /// Returns the element at `id`, after growing the column to reach it if need be.
    typename Base::reference grownTo(IdType id)
    {
        if (id.index >= this->size())
            this->resize(std::size_t{id.index} + 1);
        return (*this)[id];
    }
};

} // namespace opscope
