#include "transport/exchange.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "topology/input_error.hpp"

namespace topocoll {

std::string broadcast_text(std::string text, MPI_Comm comm, int root) {
  int length = static_cast<int>(text.size());
  host().Bcast(&length, 1, MPI_INT, root, comm);
  text.resize(length);
  if (length > 0) host().Bcast(text.data(), length, MPI_CHAR, root, comm);
  return text;
}

/// Up a binomial tree, since the MPIs' own Gatherv has rank 0 hear from every rank in turn.
std::vector<std::string> gather_texts(const std::string& text, MPI_Comm comm) {
  constexpr int tag = 0;
  const int rank = rank_in(comm);
  const int size = size_of(comm);
  std::vector<int> lengths{static_cast<int>(text.size())};
  std::string joined = text;
  for (int distance = 1; distance < size - rank && (rank & distance) == 0; distance *= 2) {
    const int count = std::min(distance, size - rank - distance);
    lengths.resize(distance + count);
    PMPI_Recv(&lengths[distance], count, MPI_INT, rank + distance, tag, comm, MPI_STATUS_IGNORE);
    const int bytes = std::accumulate(lengths.begin() + distance, lengths.end(), 0);
    joined.resize(joined.size() + bytes);
    PMPI_Recv(&joined[joined.size() - bytes], bytes, MPI_CHAR, rank + distance, tag, comm, MPI_STATUS_IGNORE);
  }
  if (rank > 0) {
    const int parent = rank & (rank - 1);
    PMPI_Send(lengths.data(), static_cast<int>(lengths.size()), MPI_INT, parent, tag, comm);
    PMPI_Send(joined.data(), static_cast<int>(joined.size()), MPI_CHAR, parent, tag, comm);
    return {};
  }

  std::vector<std::string> texts;
  texts.reserve(size);
  for (std::size_t start = 0; const int length : lengths)
    texts.emplace_back(joined, std::exchange(start, start + length), length);
  return texts;
}

std::string scatter_texts(const std::vector<std::string>& texts, MPI_Comm comm) {
  std::vector<int> lengths;
  std::vector<int> starts;
  std::string joined;
  for (const std::string& text : texts) {
    lengths.push_back(static_cast<int>(text.size()));
    starts.push_back(static_cast<int>(joined.size()));
    joined += text;
  }
  int length = 0;
  host().Scatter(lengths.data(), 1, MPI_INT, &length, 1, MPI_INT, 0, comm);
  std::string own(length, '\0');
  host().Scatterv(joined.data(), lengths.data(), starts.data(), MPI_CHAR, own.data(), length, MPI_CHAR, 0, comm);
  return own;
}

std::string from_first_rank(MPI_Comm comm, const std::function<std::string()>& produce) {
  constexpr char succeeded = '+';
  constexpr char failed = '-';
  std::string text;
  try {
    if (rank_in(comm) == 0) text = produce() + succeeded;
  } catch (const InputError& error) {
    text = std::string(error.what()) + failed;
  }
  text = broadcast_text(std::move(text), comm);
  const char outcome = text.back();
  text.pop_back();
  if (outcome == failed) throw InputError(text);
  return text;
}

int host_number(MPI_Comm comm) {
  std::map<std::string, int> number_of_name;
  std::vector<int> numbers;
  for (const std::string& name : gather_texts(processor_name(), comm))
    numbers.push_back(number_of_name.emplace(name, number_of_name.size()).first->second);
  int own = 0;
  host().Scatter(numbers.data(), 1, MPI_INT, &own, 1, MPI_INT, 0, comm);
  return own;
}

bool on_all_ranks(bool holds, MPI_Comm comm) {
  const int mine = holds ? 1 : 0;
  int all = 0;
  host().Allreduce(&mine, &all, 1, MPI_INT, MPI_MIN, comm);
  return all == 1;
}

}  // namespace topocoll
