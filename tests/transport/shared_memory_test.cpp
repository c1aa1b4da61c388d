// The shared-memory protocol with threads for ranks, which lets ThreadSanitizer see both ends.
#include <algorithm>
#include <chrono>
#include <deque>
#include <numeric>
#include <random>
#include <thread>

#include "catch.hpp"
#include "transport/shm/deal.hpp"
#include "transport/shm/inbox.hpp"
#include "transport/shm/outbox.hpp"

using namespace topocoll;
using namespace topocoll::shm;

namespace {

constexpr std::size_t l2_bytes = std::size_t{256} << 10;

struct Endpoint {
  Endpoint(const Segment& segment, int rank)
      : memory(segment, rank), outbox(segment, rank, memory), inbox(segment, rank, memory) {}

  PeerMemory memory;
  Outbox outbox;
  Inbox inbox;
};

struct Node {
  explicit Node(int ranks) : segment(ranks, l2_bytes) {
    file.resize(segment.bytes());
    mapping = file.map(0, segment.bytes());
    segment.attach(mapping.get());
    for (int rank = 0; rank < ranks; ++rank) endpoints.emplace_back(segment, rank);
  }

  Segment segment;
  SharedFile file;
  Mapping mapping;
  std::deque<Endpoint> endpoints;
};

/// Bytes that follow from a seed, in ordinary memory or in the shared heap.
class Bytes {
 public:
  Bytes(std::size_t size, unsigned seed, bool shared = false)
      : size_(size),
        own_(shared ? 0 : size),
        data_(shared ? static_cast<std::byte*>(SharedHeap::of_process().allocate(size + 1)) : own_.data()) {
    for (std::size_t at = 0; at < size; ++at) data_[at] = pattern(seed, at);
  }
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;
  ~Bytes() { SharedHeap::of_process().release(data_); }

  static std::byte pattern(unsigned seed, std::size_t at) {
    return static_cast<std::byte>((at + seed) % 251 + at / 4099);
  }
  std::byte* data() const { return data_; }

  template <class Expected>
  bool holds(Expected expected) const {
    for (std::size_t at = 0; at < size_; ++at)
      if (data_[at] != expected(at)) return false;
    return true;
  }
  bool holds_pattern(unsigned seed) const {
    return holds([&](std::size_t at) { return pattern(seed, at); });
  }

 private:
  std::size_t size_;
  std::vector<std::byte> own_;
  std::byte* data_;
};

std::byte minus(std::byte left, std::byte right) {
  return static_cast<std::byte>(std::to_integer<int>(left) - std::to_integer<int>(right));
}

void subtract(std::byte* target, const std::byte* left, const std::byte* right, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; ++at) target[at] = minus(left[at], right[at]);
}

/// False if the attempts are not done in time.
template <class Attempt>
bool completes(Attempt attempt) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  for (Progress progress = attempt(); progress != Progress::done; progress = attempt()) {
    if (progress == Progress::none) std::this_thread::yield();
    if (std::chrono::steady_clock::now() > deadline) return false;
  }
  return true;
}

/// Both ends of one message, driven by the test's own thread.
struct Message {
  Message(Node& node, int receiver, int context, std::size_t sent_size, std::size_t room, bool shared = false)
      : from(node.endpoints[0]),
        to(node.endpoints[receiver]),
        peer{0, receiver},
        contexts({context}),
        sent(sent_size, context, shared),
        received(room, 0),
        outgoing{{&peer, 1}, &contexts, sent.data(), sent_size, nullptr, false},
        incoming{0, context, {received.data()}, room} {}

  Progress send() {
    if (sending != Progress::done) sending = from.outbox.send(outgoing, send_cursor, Load::idle);
    return sending;
  }
  Progress receive() {
    if (receiving != Progress::done) receiving = to.inbox.receive(incoming, receive_cursor, Load::idle);
    return receiving;
  }
  Progress advance() { return std::min(send(), receive()); }
  void send_until_stuck() {
    while (send() == Progress::some) continue;
  }
  bool arrives() {
    return completes([&] { return advance(); }) && received.holds_pattern(incoming.context);
  }

  Endpoint& from;
  Endpoint& to;
  Peer peer;
  Contexts contexts;
  Bytes sent;
  Bytes received;
  Outgoing outgoing;
  Incoming incoming;
  Cursor send_cursor;
  Cursor receive_cursor;
  Progress sending = Progress::none;
  Progress receiving = Progress::none;
};

/// One rank's part in a sequence of messages that all ranks derive from the seed. Gives the number that went wrong.
int play_random_messages(Node& node, int rank, unsigned seed) {
  std::mt19937 random(seed);
  const Contexts contexts({1});
  int wrong = 0;
  for (unsigned message = 0; message < 300; ++message) {
    const std::size_t size = random() % (std::size_t{2} << random() % 19);
    std::vector<int> ranks(node.endpoints.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    std::shuffle(ranks.begin(), ranks.end(), random);
    std::vector<Peer> readers(1 + random() % (ranks.size() - 1));
    for (std::size_t reader = 0; reader < readers.size(); ++reader) readers[reader] = {0, ranks[reader + 1]};
    const Kernel kernel = random() % 2 == 0 ? subtract : nullptr;
    const bool operand_is_left = random() % 2 == 0;
    const bool shared = (random() >> rank) % 2 == 0;

    Endpoint& self = node.endpoints[rank];
    Cursor cursor;
    if (rank == ranks[0]) {
      const Bytes data(size, message, shared);
      const Outgoing outgoing{readers, &contexts, data.data(), size, kernel, false};
      wrong += !completes([&] { return self.outbox.send(outgoing, cursor, Load::idle); });
      self.outbox.prepare_next_slots();
    } else if (std::ranges::count(readers, rank, &Peer::address) > 0) {
      const Bytes data(size, 7, shared);
      const Incoming incoming{ranks[0], 1, {data.data(), kernel, data.data(), operand_is_left}, size};
      wrong += !completes([&] { return self.inbox.receive(incoming, cursor, Load::idle); });
      wrong += !data.holds([&](std::size_t at) {
        const std::byte arrived = Bytes::pattern(message, at);
        const std::byte own = Bytes::pattern(7, at);
        if (!kernel) return arrived;
        return operand_is_left ? minus(own, arrived) : minus(arrived, own);
      });
    }
  }
  return wrong;
}

}  // namespace

TEST_CASE("random messages arrive whole, copied or reduced, from any memory") {
  const int ranks = GENERATE(2, 4);
  Node node(ranks);
  std::vector<int> wrong(ranks);
  {
    std::vector<std::jthread> threads;
    threads.reserve(ranks);
    for (int rank = 0; rank < ranks; ++rank)
      threads.emplace_back([&, rank] { wrong[rank] = play_random_messages(node, rank, ranks); });
  }
  CHECK(wrong == std::vector<int>(ranks));
}

TEST_CASE("every size around a slot's capacity arrives, lap after lap") {
  Node node(2);
  for (std::size_t size = 0; size < node.segment.slot_capacity() + 70; ++size)
    REQUIRE(Message(node, 1, 3, size, size).arrives());
}

TEST_CASE("a message that nobody receives yet does not block another communicator's") {
  const std::size_t size = GENERATE(8, 100'000, 3'000'000);
  const bool shared = GENERATE(false, true);
  Node node(2);
  Message early(node, 1, 1, size, size, shared);
  Message late(node, 1, 2, 5000, 5000);
  early.send_until_stuck();
  CHECK(late.arrives());
  CHECK(early.arrives());
}

TEST_CASE("late receivers that hold the whole pool do not block a third") {
  Node node(4);
  const std::size_t size = node.segment.cells() * cell_bytes;
  std::deque<Message> messages;
  for (int receiver = 1; receiver <= 3; ++receiver) {
    messages.emplace_back(node, receiver, receiver, size, size).outgoing.two_way = true;
    messages.back().send_until_stuck();
  }
  CHECK(messages[0].send_cursor.moved + messages[1].send_cursor.moved == size);
  CHECK(messages[2].arrives());
  CHECK(messages[0].arrives());
  CHECK(messages[1].arrives());
}

TEST_CASE("a message too long for its buffer is cut, and the next one is sound") {
  const std::size_t size = GENERATE(40, 100'000, 1'000'000);
  Node node(2);
  Message too_long(node, 1, 1, size, size / 2);
  CHECK(too_long.arrives());
  CHECK(too_long.receive_cursor.truncated);
  CHECK(Message(node, 1, 1, size, size).arrives());
}

TEST_CASE("where the kernel refuses to copy, the message goes through the pool") {
  Node node(2);
  node.segment.header(0).process = node.segment.header(1).process = -1;
  Message first(node, 1, 1, smallest_private_offer, smallest_private_offer);
  CHECK(first.arrives());
  CHECK(first.send_cursor.route == Cursor::Route::pool_after_deal);
  Message second(node, 1, 1, smallest_private_offer, smallest_private_offer);
  CHECK(second.arrives());
  CHECK(second.send_cursor.route == Cursor::Route::pool);
}

TEST_CASE("a host's shared memory grows linearly with its ranks, up to a cap") {
  for (const std::size_t l2 : {std::size_t{0}, l2_bytes, std::size_t{4} << 20})
    for (int ranks = 2; ranks <= 1024; ++ranks) {
      const std::size_t bytes = Segment(ranks, l2).bytes();
      REQUIRE(bytes <= ranks * (std::size_t{10} << 20));
      REQUIRE(bytes <= (std::size_t{1} << 30) + ranks * (std::size_t{3} << 19));
    }
}

TEST_CASE("long copies are exact at any alignment") {
  const Bytes source(10'000, 1);
  const auto copy = GENERATE(as<void (*)(std::byte*, const std::byte*, std::size_t)>(), copy_long, stream_bytes);
  for (std::size_t start = 0; start < 130; start += 7)
    for (const std::size_t size : {0, 1, 63, 64, 65, 2047, 2112, 9001}) {
      const Bytes target(10'000, 2);
      copy(target.data() + start, source.data() + 3, size);
      REQUIRE(target.holds([&](std::size_t at) {
        return at >= start && at < start + size ? Bytes::pattern(1, at - start + 3) : Bytes::pattern(2, at);
      }));
    }
}
