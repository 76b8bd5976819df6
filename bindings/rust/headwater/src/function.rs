//! Closures as SQL functions.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use headwater_sys::*;

use crate::column_buffer::ColumnBuffer;
use crate::{Batch, ToValue, Type, ffi};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;
type Body = dyn Fn(&Batch) -> Outcome<ColumnBuffer> + Send + Sync;

/// The library only borrows it, so the closure is never dropped from C.
pub(crate) struct Function {
    name: String,
    kind: headwater_function_kind,
    argument_types: Vec<headwater_type>,
    result_type: Type,
    body: Box<Body>,
}

impl Function {
    pub fn new<T: ToValue>(
        name: &str,
        kind: headwater_function_kind,
        arguments: &[Type],
        body: impl Fn(&Batch) -> Outcome<Vec<T>> + Send + Sync + 'static,
    ) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            kind,
            argument_types: arguments.iter().map(|&kind| kind as u32).collect(),
            result_type: T::TYPE,
            body: Box::new(move |arguments| {
                Ok(ColumnBuffer::collect(
                    T::TYPE,
                    body(arguments)?.iter().map(T::to_value),
                )?)
            }),
        })
    }

    pub fn to_raw(self: &Arc<Self>) -> headwater_function {
        headwater_function {
            size: size_of::<headwater_function>(),
            name: ffi::text(&self.name),
            kind: self.kind,
            result_type: self.result_type as u32,
            argument_types: self.argument_types.as_ptr(),
            argument_count: self.argument_types.len(),
            context: Arc::as_ptr(self).expose_provenance(),
            call: Some(call),
            finalize: None,
        }
    }

    /// Never unwinds: even showing or dropping the error is the program's code, and may panic.
    fn run(&self, arguments: &Batch) -> Result<ColumnBuffer, String> {
        let body = || (self.body)(arguments).map_err(|error| error.to_string());
        catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| Err(describe(panic)))
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)
    }
}

fn describe(panic: Box<dyn Any + Send>) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let message = match text.or(panic.downcast_ref::<&str>().copied()) {
        Some(text) => format!("it panicked: {text}"),
        None => "it panicked".into(),
    };
    ffi::ignore_panic(|| drop(panic));
    message
}

unsafe extern "C" fn call(
    context: usize,
    arguments: *const headwater_batch,
    call: *mut headwater_call,
) {
    // SAFETY: the object that calls keeps the function alive, and lends both pointers until we
    // return. The closure cannot keep its borrow, nor reach an object that is borrowed mutably.
    unsafe {
        let function = &*std::ptr::with_exposed_provenance::<Function>(context);
        match function.run(&Batch::from_raw(&*arguments)) {
            Ok(cells) => headwater_call_return(call, &cells.column().raw(), cells.column().len()),
            Err(message) => headwater_call_fail(call, ffi::text(&message)),
        }
    }
}
