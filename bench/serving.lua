-- For wrk: sends a file's requests in turn, and checks and counts the answers.
-- Arguments: a file with a request's body, a tab and its right answer on each line; and the
-- milliseconds for which a client pauses before each request.

local threads = {}
function setup(thread) table.insert(threads, thread) end

local requests, is_right, sent = {}, {}, 0
answered, wrong, refused = 0, 0, 0

function init(arguments)
  for line in io.lines(arguments[1]) do
    local body, answer = line:match("(.*)\t(.*)")
    table.insert(requests, wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body))
    is_right[answer] = true
  end
  local pause = tonumber(arguments[2])
  if pause > 0 then delay = function() return math.random(0, 2 * pause) end end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end

function response(status, _, body)
  if status == 429 then
    refused = refused + 1
  elseif is_right[body] then
    answered = answered + 1
  else
    wrong = wrong + 1
  end
end

function done(summary, latency)
  local errors, thread = summary.errors, threads[1]
  print(string.format(
    '{"seconds": %f, "answered": %d, "refused": %d, "faults": %d, "median": %f, "tail": %f}',
    summary.duration / 1e6, thread:get("answered"), thread:get("refused"),
    thread:get("wrong") + errors.connect + errors.read + errors.write + errors.timeout,
    latency:percentile(50) / 1e3, latency:percentile(99) / 1e3))
end
