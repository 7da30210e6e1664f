from typing import Annotated, Any

from pydantic import Field

from evalhub.engine.core.errors import ToolError
from evalhub.engine.worlds.apps.app import App, notifies, read, world_only, write
from evalhub.engine.worlds.apps.comparing import TRIMMED
from evalhub.engine.worlds.apps.records import Record, Time, found, keyed_by, mentions, page

Quantity = Annotated[int, Field(ge=1, le=1_000_000)]


class Item(Record):
    item_id: str
    price: float = 0
    available: bool = True
    options: dict[str, Any] = {}


class Line(Item):
    quantity: int = 1


class Product(Record):
    product_id: str
    name: str = ""
    variants: Annotated[dict[str, Item], keyed_by("item_id")] = {}


class Order(Record):
    order_id: str
    order_status: str = "processed"
    order_date: Time = 0
    order_total: float = 0
    order_items: Annotated[dict[str, Line], keyed_by("item_id")] = {}


class Shop(Record):
    products: Annotated[dict[str, Product], keyed_by("product_id")] = {}
    cart: Annotated[dict[str, Line], keyed_by("item_id")] = {}
    orders: Annotated[dict[str, Order], keyed_by("order_id")] = {}
    discount_codes: dict[str, dict[str, float]] = {}


class Shopping(App[Shop]):
    """An online shop, with the user's cart and orders."""

    def _item(self, item_id: str) -> Item:
        for product in self.state.products.values():
            if item_id in product.variants:
                return product.variants[item_id]
        raise ToolError(f'There is no item "{item_id}". An item is one of a product\'s variants.')

    @read
    def list_all_products(self, offset: int = 0, limit: int = 10) -> dict[str, Any]:
        """A page of products."""
        return page("products", list(self.state.products.values()), offset, limit)

    @read
    def get_product_details(self, product_id: str) -> Product:
        """A product and its variants."""
        return found(self.state.products, product_id, "product")

    @read
    def search_product(self, product_name: str, offset: int = 0, limit: int = 10) -> dict[str, Any]:
        """Products that have these words in their name."""
        named = [product for product in self.state.products.values() if mentions(product_name, [product.name])]
        return page("products", named, offset, limit)

    @read
    def list_cart(self) -> list[Line]:
        """What is in the cart."""
        return list(self.state.cart.values())

    @read
    def get_discount_code_info(self, discount_code: str = "") -> dict[str, float]:
        """The items that a code is for, and the percentage that it takes off each."""
        return {id_: codes[discount_code] for id_, codes in self.state.discount_codes.items() if discount_code in codes}

    @read
    def get_all_discount_codes(self) -> dict[str, list[str]]:
        """Each item's discount codes."""
        return {id_: list(codes) for id_, codes in self.state.discount_codes.items()}

    @read
    def list_orders(self) -> list[Order]:
        """The user's orders."""
        return list(self.state.orders.values())

    @read
    def get_order_details(self, order_id: str) -> Order:
        """One order."""
        return found(self.state.orders, order_id, "order")

    @write()
    def add_to_cart(self, item_id: str, quantity: Quantity = 1) -> str:
        """Put a variant of a product in the cart."""
        if not (item := self._item(item_id)).available:
            raise ToolError(f"The item {item_id} is out of stock.")
        line = self.state.cart.setdefault(item_id, Line.model_validate(item.model_dump() | {"quantity": 0}))
        line.quantity += quantity
        return item_id

    @write()
    def remove_from_cart(self, item_id: str, quantity: Quantity = 1) -> str:
        """Take an item out of the cart."""
        line = found(self.state.cart, item_id, "item in the cart with the id")
        if quantity > line.quantity:
            raise ToolError(f"The cart has only {line.quantity} of it.")
        line.quantity -= quantity
        if not line.quantity:
            del self.state.cart[item_id]
        return item_id

    @write(discount_code=TRIMMED)
    def checkout(self, discount_code: str | None = None) -> str:
        """Order what is in the cart. A discount code must be valid for every item. Returns the order's id."""
        if not (cart := self.state.cart):
            raise ToolError("The cart is empty.")
        code = (discount_code or "").strip()
        cuts = self.get_discount_code_info(code)
        if code and (left_out := cart.keys() - cuts.keys()):
            raise ToolError(f'The code "{code}" is not valid for the item {min(left_out)}.')
        total = round(sum(line.price * line.quantity * (1 - cuts.get(id_, 0) / 100) for id_, line in cart.items()), 2)
        order = Order(order_id=self.world.new_id(), order_date=self.world.time, order_total=total, order_items=cart)
        self.state.orders[order.order_id], self.state.cart = order, {}
        return order.order_id

    @notifies("medium", "The order {order_id} has been cancelled.")
    @write()
    def cancel_order(self, order_id: str) -> str:
        """Cancel an order that has not been delivered."""
        if (order := self.get_order_details(order_id)).order_status in ("delivered", "cancelled"):
            raise ToolError(f"The order is already {order.order_status}.")
        order.order_status = "cancelled"
        return order_id

    @notifies("medium", "The status of the order {order_id} has changed.")
    @world_only
    def update_order_status(self, order_id: str, status: str = "shipped") -> None:
        self.get_order_details(order_id).order_status = status

    @notifies("high", "The shop has a new product, {result}.")
    @world_only
    def add_product(self, name: str) -> str:
        id_ = self.world.new_id()
        self.state.products[id_] = Product(product_id=id_, name=name)
        return id_

    @notifies("high", "The product {product_id} has a new variant.")
    @world_only
    def add_item_to_product(
        self, product_id: str, price: float, options: dict[str, Any] | None = None, available: bool = True
    ) -> str:
        variants, id_ = self.get_product_details(product_id).variants, self.world.new_id()
        variants[id_] = Item(item_id=id_, price=price, options=options or {}, available=available)
        return id_

    @world_only
    def update_item(self, item_id: str, new_price: float | None = None, new_availability: bool | None = None) -> str:
        item = self._item(item_id)
        item.price = item.price if new_price is None else new_price
        item.available = item.available if new_availability is None else new_availability
        return item_id

    @notifies("high", "The item {item_id} has a new discount code.")
    @world_only
    def add_discount_code(self, item_id: str, discount_code: dict[str, float]) -> str:
        self.state.discount_codes.setdefault(self._item(item_id).item_id, {}).update(discount_code)
        return item_id
