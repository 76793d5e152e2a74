use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::ptr;

use unsafe_libyaml_norway as unsafe_yaml;

use super::{Style, owned_c_string};

/// The settings that shape the text. libyaml replaces an indent or width that it cannot use by its default.
#[derive(Clone, Debug)]
pub struct Layout {
    pub indent: i32,
    /// Negative for lines of any length.
    pub width: i32,
    pub canonical: bool,
    pub allow_unicode: bool,
    pub line_break: &'static str,
}

impl Default for Layout {
    fn default() -> Self {
        Self { indent: 2, width: 80, canonical: false, allow_unicode: true, line_break: "\n" }
    }
}

pub struct Emitter {
    /// Both are boxed, as libyaml keeps pointers to them.
    state: *mut unsafe_yaml::yaml_emitter_t,
    output: *mut Vec<u8>,
}

type Emitted = Result<(), String>;

impl Emitter {
    pub fn new(layout: &Layout) -> Self {
        let state =
            Box::into_raw(Box::<unsafe_yaml::yaml_emitter_t>::new_uninit()).cast::<unsafe_yaml::yaml_emitter_t>();
        let output = Box::into_raw(Box::<Vec<u8>>::default());
        let line_break = match layout.line_break {
            "\r" => unsafe_yaml::YAML_CR_BREAK,
            "\r\n" => unsafe_yaml::YAML_CRLN_BREAK,
            _ => unsafe_yaml::YAML_LN_BREAK,
        };
        // SAFETY: both pointers are live allocations that `drop` frees. Initialising cannot fail short of an abort.
        unsafe {
            let _ = unsafe_yaml::yaml_emitter_initialize(state);
            unsafe_yaml::yaml_emitter_set_output(state, append, output.cast());
            unsafe_yaml::yaml_emitter_set_indent(state, layout.indent);
            unsafe_yaml::yaml_emitter_set_width(state, layout.width);
            unsafe_yaml::yaml_emitter_set_canonical(state, layout.canonical);
            unsafe_yaml::yaml_emitter_set_unicode(state, layout.allow_unicode);
            unsafe_yaml::yaml_emitter_set_break(state, line_break);
        }
        Self { state, output }
    }

    /// Opens the stream and its one document.
    pub fn start(&mut self, explicit: bool, version: Option<(i32, i32)>) -> Emitted {
        // SAFETY: the directive is two integers, for which zero is valid.
        let mut directive: unsafe_yaml::yaml_version_directive_t = unsafe { std::mem::zeroed() };
        (directive.major, directive.minor) = version.unwrap_or_default();
        let directive = if version.is_some() { &raw mut directive } else { ptr::null_mut() };
        // SAFETY: libyaml fills in the event.
        self.emit(|event| unsafe {
            unsafe_yaml::yaml_stream_start_event_initialize(event, unsafe_yaml::YAML_UTF8_ENCODING).ok
        })?;
        // SAFETY: libyaml fills in the event with a copy of the directive.
        self.emit(|event| unsafe {
            unsafe_yaml::yaml_document_start_event_initialize(
                event,
                directive,
                ptr::null_mut(),
                ptr::null_mut(),
                !explicit,
            )
            .ok
        })
    }

    /// `implicit` says whether the tag can be left out when the scalar is plain, and when it is not.
    pub fn scalar(&mut self, tag: &CStr, text: &str, implicit: [bool; 2], style: Style) -> Emitted {
        let length = i32::try_from(text.len()).map_err(|_| "a string is too long for YAML")?;
        let style = match style {
            Style::Plain => unsafe_yaml::YAML_PLAIN_SCALAR_STYLE,
            Style::SingleQuoted => unsafe_yaml::YAML_SINGLE_QUOTED_SCALAR_STYLE,
            Style::DoubleQuoted => unsafe_yaml::YAML_DOUBLE_QUOTED_SCALAR_STYLE,
            Style::Literal => unsafe_yaml::YAML_LITERAL_SCALAR_STYLE,
            Style::Folded => unsafe_yaml::YAML_FOLDED_SCALAR_STYLE,
        };
        let (tag, [plain, quoted]) = (c_pointer(Some(tag)), implicit);
        // SAFETY: libyaml fills in the event with copies of the tag and of `length` bytes of `text`.
        self.emit(|event| unsafe {
            unsafe_yaml::yaml_scalar_event_initialize(
                event,
                ptr::null(),
                tag,
                text.as_ptr(),
                length,
                plain,
                quoted,
                style,
            )
            .ok
        })
    }

    pub fn alias(&mut self, anchor: &CStr) -> Emitted {
        // SAFETY: libyaml fills in the event with a copy of the C string.
        self.emit(|event| unsafe { unsafe_yaml::yaml_alias_event_initialize(event, c_pointer(Some(anchor))).ok })
    }

    pub fn sequence_start(&mut self, anchor: Option<&CStr>, flow: bool) -> Emitted {
        let style = if flow { unsafe_yaml::YAML_FLOW_SEQUENCE_STYLE } else { unsafe_yaml::YAML_BLOCK_SEQUENCE_STYLE };
        let (anchor, tag) = (c_pointer(anchor), c_pointer(Some(c"tag:yaml.org,2002:seq")));
        // SAFETY: libyaml fills in the event with copies of the C strings.
        self.emit(|event| unsafe {
            unsafe_yaml::yaml_sequence_start_event_initialize(event, anchor, tag, true, style).ok
        })
    }

    pub fn sequence_end(&mut self) -> Emitted {
        // SAFETY: libyaml fills in the event.
        self.emit(|event| unsafe { unsafe_yaml::yaml_sequence_end_event_initialize(event).ok })
    }

    pub fn mapping_start(&mut self, anchor: Option<&CStr>, flow: bool) -> Emitted {
        let style = if flow { unsafe_yaml::YAML_FLOW_MAPPING_STYLE } else { unsafe_yaml::YAML_BLOCK_MAPPING_STYLE };

        let (anchor, tag) = (c_pointer(anchor), c_pointer(Some(c"tag:yaml.org,2002:map")));
        // SAFETY: libyaml fills in the event with copies of the C strings.
        self.emit(|event| unsafe {
            unsafe_yaml::yaml_mapping_start_event_initialize(event, anchor, tag, true, style).ok
        })
    }

    pub fn mapping_end(&mut self) -> Emitted {
        // SAFETY: libyaml fills in the event.
        self.emit(|event| unsafe { unsafe_yaml::yaml_mapping_end_event_initialize(event).ok })
    }

    /// Closes the document and the stream.
    pub fn finish(mut self, explicit: bool) -> Result<String, String> {
        // SAFETY: libyaml fills in the event.
        self.emit(|event| unsafe { unsafe_yaml::yaml_document_end_event_initialize(event, !explicit).ok })?;
        // SAFETY: libyaml fills in the event.
        self.emit(|event| unsafe { unsafe_yaml::yaml_stream_end_event_initialize(event).ok })?;
        // SAFETY: `output` is live, and libyaml only touches it during `emit`.
        let bytes = std::mem::take(unsafe { &mut *self.output });
        String::from_utf8(bytes).map_err(|error| error.to_string())
    }

    /// `fill` initialises the event, or returns false.
    fn emit(&mut self, fill: impl FnOnce(*mut unsafe_yaml::yaml_event_t) -> bool) -> Emitted {
        let mut event = MaybeUninit::<unsafe_yaml::yaml_event_t>::uninit();
        // SAFETY: the emitter and the event are initialised. The emitter takes over the event, also on failure.
        if fill(event.as_mut_ptr()) && unsafe { unsafe_yaml::yaml_emitter_emit(self.state, event.as_mut_ptr()).ok } {
            return Ok(());
        }
        // SAFETY: the emitter is initialised, and its message is null or a static C string.
        let problem = unsafe { owned_c_string((&*self.state).problem.cast()) };
        Err(problem.unwrap_or_else(|| "the value cannot be written as YAML".into()))
    }
}

impl Drop for Emitter {
    fn drop(&mut self) {
        // SAFETY: both pointers came from boxes in `new` and are not used again.
        unsafe {
            unsafe_yaml::yaml_emitter_delete(self.state);
            drop(Box::from_raw(self.state.cast::<MaybeUninit<unsafe_yaml::yaml_emitter_t>>()));
            drop(Box::from_raw(self.output));
        }
    }
}

fn c_pointer(text: Option<&CStr>) -> *const u8 {
    text.map_or(ptr::null(), |text| text.as_ptr().cast())
}

/// # Safety
/// `output` is an emitter's `output`, and `buffer` holds `size` bytes.
unsafe fn append(output: *mut c_void, buffer: *mut u8, size: u64) -> i32 {
    // SAFETY: by the caller's promise.
    unsafe { (*output.cast::<Vec<u8>>()).extend_from_slice(std::slice::from_raw_parts(buffer, size as usize)) };
    1
}
