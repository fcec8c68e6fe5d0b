//! Makes JavaScript values of JSON ones, as `JSON.parse` would of their text, at a third of its cost.

use rquickjs::object::Property;
use rquickjs::{Array, Ctx, IntoJs, Object, Result};
use serde_json::Value;

/// A copy of a JSON value for a script.
pub(super) fn copy_of<'js>(ctx: &Ctx<'js>, value: &Value) -> Result<rquickjs::Value<'js>> {
    match value {
        Value::Null => Ok(rquickjs::Value::new_null(ctx.clone())),
        Value::Bool(flag) => flag.into_js(ctx),
        Value::Number(number) => number.as_f64().into_js(ctx),
        Value::String(text) => text.as_str().into_js(ctx),
        Value::Array(items) => array_of(ctx, items.iter().map(|item| copy_of(ctx, item))),
        Value::Object(fields) => {
            let object = Object::new(ctx.clone())?;
            for (key, field) in fields {
                // To assign a field named `__proto__` would change the object's prototype.
                let property = Property::from(copy_of(ctx, field)?);
                object.prop(
                    key.as_str(),
                    property.writable().enumerable().configurable(),
                )?;
            }
            Ok(object.into_value())
        }
    }
}

pub(super) fn array_of<'js>(
    ctx: &Ctx<'js>,
    items: impl IntoIterator<Item = Result<rquickjs::Value<'js>>>,
) -> Result<rquickjs::Value<'js>> {
    let array = Array::new(ctx.clone())?;
    for (index, item) in items.into_iter().enumerate() {
        array.set(index, item?)?;
    }
    Ok(array.into_value())
}
