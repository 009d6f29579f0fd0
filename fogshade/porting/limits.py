"""What the porter accepts. Past a MAX_ it refuses; past the others it reports values as known at run time."""

MAX_SOURCE_SIZE = 8 << 20  # about 200,000 lines
MAX_TRACE_SIZE = 256 << 20
MAX_NESTING = 64  # of brackets, of #if and of macros
MAX_LEFT_OPEN = 1000  # statements that end inside a bracket
MAX_EXPANSION = 8 << 20  # characters that macros may produce
MAX_BRANCHES = 256  # different fog states alive at one place in the code
MAX_VARIABLES = 2000  # that the fog depends on
MAX_STEPS = 100_000  # statements replayed, counting each branch, loop pass and call
STEPS_PER_STATEMENT = 10  # more, for each one that the fog depends on
# Of this thread's processor time, which other work on the machine does not use up.
PARSE_SECONDS, PARSE_SECONDS_PER_BYTE = 1.0, 8e-6  # for each byte read so far: 30 times what code takes

CAREFUL_SHARE = 0.2  # of the steps; after them, loops are not counted out and helpers not followed
CONFIGURATIONS = 16  # combinations of #if conditions that the file leaves open
CONFIGURATIONS_SIZE = 2 << 20  # and the text read for them in all; there are always at least two
DISTINCT_PATHS = 32  # branches that keep their own variables while their fog is the same
FACTS = 64  # conditions whose outcome a branch remembers
LOOP_PASSES = 32  # of a loop whose count is known, and rows of a table that a run-time index may pick
WAYS_OUT = 256  # returns of one function, or idle arms of one branch, that may rule out what follows
CALL_DEPTH = 16
HELPER_LINES = 60  # of a function that is followed for its value alone
MENTIONS = 256  # of a global name, among which a declaration with no value is looked for
WRITERS = 8  # functions that may set a global variable
ARRAY_SIZE = 1024  # elements
