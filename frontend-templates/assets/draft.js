// What has been typed into the playground, by the id of its field. It lasts as long as the tab.
const KEY = "formwork.playground";

export const readDraft = () => JSON.parse(sessionStorage.getItem(KEY)) ?? {};
export const saveDraft = (values) => sessionStorage.setItem(KEY, JSON.stringify({ ...readDraft(), ...values }));
