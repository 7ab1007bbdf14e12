#include "sql/row_index.h"

#include <absl/hash/hash.h>

#include <bit>

namespace opscope {
namespace {

/// Mixes an integer or a text into `hash`.
std::size_t hashWith(std::size_t hash, const SqlValue& value)
{
    if (const auto* text = std::get_if<std::string_view>(&value))
        return absl::HashOf(hash, absl::string_view(text->data(), text->size()));
    return absl::HashOf(hash, std::get<std::int64_t>(value));
}

} // namespace

RowIndex::RowIndex(std::size_t rowCount, std::span<const ColumnReader* const> equal, const ColumnReader* ordered,
                   const Progress& progress)
    : m_bucketCount(equal.empty() ? 1 : std::bit_ceil(rowCount / 2))
{
    const auto bucketOf = [&](std::size_t row) {
        std::size_t hash = 0;
        for (const ColumnReader* read : equal) {
            const SqlValue value = (*read)(row);
            if (std::holds_alternative<SqlNull>(value))
                return BucketId();
            hash = hashWith(hash, value);
        }
        return BucketId(hash & (m_bucketCount - 1));
    };
    std::vector<BucketId> buckets(rowCount);
    std::vector<std::int64_t> places(ordered != nullptr ? rowCount : 0);
    for (std::size_t row = 0; row < rowCount; ++row) {
        progress.check();
        const SqlValue place = ordered != nullptr ? (*ordered)(row) : sqlInteger(0);
        if (std::holds_alternative<SqlNull>(place))
            continue;
        buckets[row] = bucketOf(row);
        if (ordered != nullptr)
            places[row] = std::get<std::int64_t>(place);
    }

    m_rows = Groups<BucketId, std::uint32_t>(m_bucketCount, [&](auto add) {
        for (std::uint32_t row = 0; row < rowCount; ++row) {
            if (buckets[row])
                add(buckets[row], row);
        }
    });
    for (BucketId bucket(0); ordered != nullptr && bucket.index < m_bucketCount; ++bucket.index) {
        if (const std::span rows = m_rows[bucket]; rows.size() > 1)
            std::ranges::stable_sort(rows, {}, [&](std::uint32_t row) { return places[row]; });
    }
}

std::span<const std::uint32_t> RowIndex::find(std::span<const SqlValue> values, const ColumnReader* ordered,
                                              IntegerRange range) const
{
    std::size_t hash = 0;
    for (const SqlValue& value : values)
        hash = hashWith(hash, value);
    const std::span<const std::uint32_t> rows = m_rows[BucketId(hash & (m_bucketCount - 1))];
    if (ordered == nullptr)
        return rows;
    const auto placeOf = [&](std::uint32_t row) { return std::get<std::int64_t>((*ordered)(row)); };
    const auto first = std::ranges::lower_bound(rows, range.least, {}, placeOf);
    return {first, std::ranges::upper_bound(first, rows.end(), range.most, {}, placeOf)};
}

std::vector<std::uint32_t> sortedByText(std::span<const std::uint32_t> rows, const ColumnReader& read,
                                        bool isDescending, const Progress& progress)
{
    // Rows share few texts, so only the distinct ones are compared.
    StringPool texts;
    std::vector<StringId> textOfRow;
    textOfRow.reserve(rows.size());
    for (const std::uint32_t row : rows) {
        progress.check();
        const SqlValue value = read(row);
        const auto* text = std::get_if<std::string_view>(&value);
        textOfRow.push_back(text != nullptr ? texts.intern(*text) : StringId());
    }
    std::vector<StringId> inOrder;
    for (StringId text(0); text.index < texts.size(); ++text.index)
        inOrder.push_back(text);
    std::ranges::sort(inOrder, {}, [&](StringId text) { return texts[text]; });

    using PlaceId = Id<struct PlaceOfTextTag>;
    Column<StringId, std::size_t> placeOfText(texts.size());
    for (std::size_t position = 0; position < inOrder.size(); ++position)
        placeOfText[inOrder[position]] = position + 1;
    const auto forEach = [&](auto add) {
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const std::size_t place = textOfRow[i] ? placeOfText[textOfRow[i]] : 0;
            add(PlaceId(isDescending ? texts.size() - place : place), rows[i]);
        }
    };
    return Groups<PlaceId, std::uint32_t>(texts.size() + 1, forEach).all();
}

} // namespace opscope
