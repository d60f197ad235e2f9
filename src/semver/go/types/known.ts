const SIGNED = "~int | ~int8 | ~int16 | ~int32 | ~int64";
const UNSIGNED = "~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr";

/**
 * What is taken as known without source: parts of packages that APIs often use, in Go. A name that
 * is missing here is merely opaque. A type that is here has all its exported members.
 */
// biome-ignore format: Go source
export const KNOWN_SOURCE = new Map(Object.entries({
  "": "type ( any = interface{}; byte = uint8; rune = int32; error interface{ Error() string } )",
  cmp: `type Ordered interface{ ${SIGNED} | ${UNSIGNED} | ~float32 | ~float64 | ~string }`,
  context: `import "time"
    type Context interface { Deadline() (time.Time, bool); Done() <-chan struct{}; Err() error; Value(any) any }
    type CancelFunc func()
    func Background() Context; func TODO() Context
    var Canceled, DeadlineExceeded error`,
  encoding: `
    type TextMarshaler interface{ MarshalText() ([]byte, error) }
    type TextUnmarshaler interface{ UnmarshalText([]byte) error }
    type BinaryMarshaler interface{ MarshalBinary() ([]byte, error) }
    type BinaryUnmarshaler interface{ UnmarshalBinary([]byte) error }`,
  "encoding/json": `
    type Marshaler interface{ MarshalJSON() ([]byte, error) }
    type Unmarshaler interface{ UnmarshalJSON([]byte) error }`,
  errors: "func New(string) error; func Join(...error) error; var ErrUnsupported error",
  fmt: `
    type Stringer interface{ String() string }
    func Errorf(string, ...any) error; func Sprintf(string, ...any) string; func Sprint(...any) string`,
  io: `
    type Reader interface{ Read([]byte) (int, error) }
    type Writer interface{ Write([]byte) (int, error) }
    type Closer interface{ Close() error }
    type Seeker interface{ Seek(int64, int) (int64, error) }
    type ReaderAt interface{ ReadAt([]byte, int64) (int, error) }
    type WriterTo interface{ WriteTo(Writer) (int64, error) }
    type ReadWriter interface{ Reader; Writer }
    type ReadCloser interface{ Reader; Closer }
    type WriteCloser interface{ Writer; Closer }
    type ReadSeeker interface{ Reader; Seeker }
    type ReadWriteCloser interface{ Reader; Writer; Closer }
    var EOF, ErrUnexpectedEOF error; var Discard Writer`,
  "io/ioutil": 'import "io"; var Discard io.Writer',
  math: `const (
    MaxInt8 = 1<<7 - 1; MaxInt16 = 1<<15 - 1; MaxInt32 = 1<<31 - 1; MaxInt64 = 1<<63 - 1
    MinInt8 = -1 << 7; MinInt16 = -1 << 15; MinInt32 = -1 << 31; MinInt64 = -1 << 63
    MaxUint8 = 1<<8 - 1; MaxUint16 = 1<<16 - 1; MaxUint32 = 1<<32 - 1; MaxUint64 = 1<<64 - 1
    )`,
  "net/http": `
    type Handler interface{ ServeHTTP(ResponseWriter, *Request) }
    type RoundTripper interface{ RoundTrip(*Request) (*Response, error) }`,
  os: `import "io/fs"
    type ( FileInfo = fs.FileInfo; FileMode = fs.FileMode; DirEntry = fs.DirEntry; PathError = fs.PathError )
    func Getenv(string) string
    var Stdin, Stdout, Stderr *File`,
  path: "func Join(...string) string",
  "path/filepath": "func Join(...string) string",
  regexp: "func MustCompile(string) *Regexp",
  sort: "type Interface interface{ Len() int; Less(int, int) bool; Swap(int, int) }",
  strings: "func Join([]string, string) string",
  sync: "type Locker interface{ Lock(); Unlock() }",
  time: `const (
    Nanosecond Duration = 1; Microsecond = 1000 * Nanosecond; Millisecond = 1000 * Microsecond
    Second = 1000 * Millisecond; Minute = 60 * Second; Hour = 60 * Minute
    )
    func Now() Time`,
  "github.com/pkg/errors": "func New(string) error; func Errorf(string, ...any) error",
  "golang.org/x/exp/constraints": `
    type Signed interface{ ${SIGNED} }; type Unsigned interface{ ${UNSIGNED} }
    type Integer interface{ Signed | Unsigned }; type Float interface{ ~float32 | ~float64 }
    type Complex interface{ ~complex64 | ~complex128 }; type Ordered interface{ Integer | Float | ~string }`,
  "golang.org/x/net/context": 'import "context"; type Context = context.Context',
}));

/** Opaque types that are known to be integers. */
export const KNOWN_INTEGERS = new Set(["time.Duration", "io/fs.FileMode"]);

/** For each package, the types that `==` works on, then those that it does not. */
// biome-ignore format: one package a line reads as a table
const COMPARABILITY = {
  bytes: ["", "Buffer Reader"],
  "crypto/tls": ["", "Certificate Config ConnectionState"],
  "encoding/json": ["Number", "RawMessage"],
  "io/fs": ["FS FileInfo FileMode", ""],
  "log/slog": ["Handler Level", "Attr Value"],
  "math/big": ["", "Float Int Rat"],
  net: ["Addr Conn Listener", "Dialer HardwareAddr IP IPNet"],
  "net/http": ["ResponseWriter", "Client HandlerFunc Header Request Response Server Transport"],
  "net/netip": ["Addr AddrPort Prefix", ""],
  "net/url": ["URL", "Values"],
  reflect: ["Kind Type Value", ""],
  strings: ["", "Builder"],
  sync: ["Mutex Once RWMutex WaitGroup", "Map Pool"],
  "sync/atomic": ["Bool Int32 Int64 Pointer Uint32 Uint64 Value", ""],
  time: ["Duration Month Time Weekday", ""],
  unsafe: ["Pointer", ""],
  "github.com/go-logr/logr": ["Logger", ""],
  "google.golang.org/protobuf/runtime/protoimpl": ["SizeCache", "MessageState UnknownFields"],
  "k8s.io/api/core/v1": [
    "LocalObjectReference ObjectReference SecretKeySelector SecretReference ConfigMapKeySelector ConditionStatus PullPolicy Protocol ResourceName ServiceType",
    "Container Pod PodSpec PodTemplateSpec ResourceList ResourceRequirements",
  ],
  "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1": ["", "JSON"],
  "k8s.io/apimachinery/pkg/api/resource": ["Quantity", ""],
  "k8s.io/apimachinery/pkg/apis/meta/v1": [
    "Condition ConditionStatus Duration ListMeta Time TypeMeta",
    "LabelSelector ObjectMeta",
  ],
  "k8s.io/apimachinery/pkg/runtime": ["Object", "RawExtension"],
  "k8s.io/apimachinery/pkg/runtime/schema": ["GroupKind GroupResource GroupVersion GroupVersionKind GroupVersionResource", ""],
  "k8s.io/apimachinery/pkg/types": ["NamespacedName UID", ""],
  "k8s.io/apimachinery/pkg/util/intstr": ["IntOrString", ""],
  "k8s.io/apimachinery/pkg/util/sets": ["", "Set String"],
  "k8s.io/client-go/kubernetes": ["Interface", ""],
  "k8s.io/client-go/tools/record": ["EventRecorder", ""],
  "sigs.k8s.io/controller-runtime/pkg/client": ["Client Object ObjectKey Reader", ""],
};

/** By `path.Name`. */
export const IS_COMPARABLE = new Map<string, boolean>(
  Object.entries(COMPARABILITY).flatMap(([pkg, lists]) =>
    lists.flatMap((names, index) =>
      (names.match(/\w+/g) ?? []).map((name) => [`${pkg}.${name}`, index === 0] as const),
    ),
  ),
);
